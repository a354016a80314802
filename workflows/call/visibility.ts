import { setCurrentDetails, setHandler, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { CallState } from '../../engine/call/state.js';
import type { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { recordQuery, SEARCH_ATTRIBUTES } from '../messages.js';

const DOING = {
  continue: 'speaking',
  listen: 'waiting for the caller',
  wait: 'waiting for a job',
  hang_up: 'saying goodbye',
  leave: 'handing the call over',
};

function headline({ phase, visit, stage, outcome }: CallState): string {
  if (phase === 'new') return 'Waiting for the line to connect.';
  if (phase === 'detecting') return 'Finding out whether a person or a machine answered.';
  return phase === 'over'
    ? `Ended in \`${visit.id}\` as \`${outcome}\`.`
    : `In \`${visit.id}\`, ${DOING[stage.after]}.`;
}

/** The "Current Details" of the Temporal UI. They live in memory, so they cost no history and are always exact. */
export function showDetails({ state, mismatches }: WorkflowHalf): void {
  const lines = [headline(state), `Inputs: ${state.seq}. Open jobs: ${state.jobs.length}.`];
  if (mismatches.length > 0) lines.push(`**${mismatches[0]}**`);
  setCurrentDetails(lines.join('\n\n'));
}

/** Each update costs an event and a write to the search index, so callers do this on a slow beat, and at the end. */
export function indexState({ phase, visit, outcome }: CallState): void {
  const indexed = workflowInfo().typedSearchAttributes;
  const wanted = [
    { key: SEARCH_ATTRIBUTES.state, value: phase === 'new' ? null : visit.state },
    { key: SEARCH_ATTRIBUTES.outcome, value: outcome },
  ];
  const changed = wanted.filter(({ key, value }) => value && indexed.get(key) !== value);
  if (changed.length > 0) upsertSearchAttributes(changed);
}

/** A query's answer is one payload, and a much larger one would reach the Temporal UI as a reference. */
const PAGE_CHARS = 128 * 1024;

/** The inputs of this run, for people in the Temporal UI. Riff itself reads a call's whole journal from its history. */
export function serveRecord({ start, journal }: WorkflowHalf): void {
  setHandler(recordQuery, (page) => {
    const wanted = journal.filter(({ seq }) => seq > (page?.from ?? 0)).slice(0, page?.limit);
    let chars = 0;
    const end = wanted.findIndex((entry, index) => {
      chars += JSON.stringify(entry).length;
      return index > 0 && chars > PAGE_CHARS;
    });
    return { start, journal: end < 0 ? wanted : wanted.slice(0, end) };
  });
}
