import type { CallStart, CallState } from '../call/state.js';
import { afterCallActions } from '../machine/after-call.js';
import { describeUnhandled } from '../machine/kinds/talk/handlers.js';
import { maskValues } from '../sealed.js';
import { planOf } from '../step.js';
import { DO_NOT_CALL } from '../tools/callback.js';
import { openingFor, problemEntry, resultEntries } from './entries.js';
import type { ActionOpening, ActionRequest, ActionUpdate, WebhookEvent } from './messages.js';
import { callerOf, numbersLeft, originFor } from './starts.js';

/** The one argument of an `afterCall` workflow. It is in histories, so fields may only be added, as optional. */
export interface AfterCall {
  /** Actions that were deferred during the call, and wait for its end. */
  held: string[];
  /** From `after_call`. They share `origin`, which holds what they need of the plan. */
  actions: Pick<ActionRequest, 'id' | 'action' | 'parentId'>[];
  origin?: CallStart | undefined;
  /** For staff. */
  entries: ActionUpdate[];
  doNotCall?: { id: string; number: string | null; opening: ActionOpening };
  /** Numbers that the caller gave, by which `riff erase` can find the call. */
  left?: { callId: string; numbers: string[] };
  ended?: WebhookEvent;
}

/** The run of an action whose flow deferred the work, when it was not a call that did. */
export type ParentAction = Pick<ActionRequest, 'id' | 'run'>;

/** What a call, or a flow with no caller, leaves to be done when it is over. */
export function afterwards(
  start: CallStart,
  state: CallState,
  held: string[],
  at: number,
  parent?: ParentAction,
): AfterCall {
  const id = parent?.id ?? start.call.id;
  const { slots, outcome, now } = state;
  const plan = planOf(start);
  // A flow that was stopped partway has not ended. Its `after_call` runs when a retry ends it.
  const { actions, problems } =
    parent && outcome === null ? { actions: [], problems: [] } : afterCallActions(plan, state);
  const unmade = openingFor(start, slots, {
    kind: 'problem',
    title: 'Work after the call could not be queued',
    promisedBy: 'after_call',
  });
  const work: AfterCall = {
    held,
    actions: actions.map((action, index) => ({ id: `${id}-after${index + 1}`, action, parentId: parent?.id })),
    origin: actions.length > 0 ? originFor(start, actions) : undefined,
    entries: problems.map((problem, index) => problemEntry(`${id}-problem${index + 1}`, unmade, problem, at)),
  };
  if (parent) return work;

  const { from, to, direction } = start.call;
  const call = { call_id: id, flow: plan.name, version: plan.version, direction, from, to, outcome, slots };
  const data = maskValues({ ...call, started_at: start.startedAt, ended_at: now });
  work.ended = { id: `${id}-ended`, type: 'call.ended', at: now, data };
  work.entries.push(...resultEntries(start, slots, state.settled, null, at));
  for (const [index, event] of (state.conversation?.unhandled ?? []).entries()) {
    const details = { event: event.name, tools_not_run: event.notRun };
    const opening = { ...unmade, title: `The event ${event.name} was not handled`, promisedBy: event.name, details };
    work.entries.push(problemEntry(`${id}-event${index + 1}`, opening, describeUnhandled(event), at));
  }
  if (state.unspoken) {
    const opening = { ...unmade, title: 'A caller did not hear how their call ended', promisedBy: state.visit.state };
    work.entries.push(problemEntry(`${id}-unspoken`, opening, state.explanation ?? '', at));
  }
  const numbers = numbersLeft(start, slots);
  if (numbers.length > 0) work.left = { callId: id, numbers };
  if (outcome === DO_NOT_CALL) {
    const opening = { ...unmade, title: 'A caller asked not to be called', promisedBy: state.visit.state };
    work.doNotCall = { id: `${id}-do-not-call`, number: callerOf(start, slots), opening };
  }
  return work;
}
