import type { AfterCall } from '../../engine/actions/afterwards.js';
import { openingFor, problemEntry } from '../../engine/actions/entries.js';
import type { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { startAbandoned } from '../actions/children.js';
import { AFTER_CALL_WORKFLOW } from '../names.js';

/** Puts the call in the staff queue at once, by a workflow that outlives the call's own. */
export function reportMismatch({ start, state }: WorkflowHalf, mismatch: string): Promise<void> {
  const id = `${start.call.id}-mismatch`;
  const opening = openingFor(start, state.slots, {
    kind: 'problem',
    title: 'A call was cut short by a fault in Riff',
    promisedBy: state.visit.state,
  });
  const message = `${mismatch} No further work was started, so what the caller last asked for was not done.`;
  const work: AfterCall = { held: [], actions: [], entries: [problemEntry(id, opening, message, Date.now())] };
  return startAbandoned(AFTER_CALL_WORKFLOW, `after-${id}`, 'Tell staff of a mismatch', work);
}
