import type { HistoryEvent } from '../../adapters/temporal/history/events.js';
import { afterwards } from '../../engine/actions/afterwards.js';
import { openingFor, problemEntry } from '../../engine/actions/entries.js';
import type { ActionRequest } from '../../engine/actions/messages.js';
import type { InputBody } from '../../engine/call/input.js';
import { idempotencyKey, type Job, type JobResult } from '../../engine/call/job.js';
import { type CallStart, type CallState, ENGINE_VERSION } from '../../engine/call/state.js';
import { canonicalJson } from '../../engine/json.js';
import { digestOf } from '../../engine/protocol/digest.js';
import type { CallRecord, JournalEntry } from '../../engine/protocol/messages.js';
import { initialState, planOf, step } from '../../engine/step.js';
import { notStarted } from '../../engine/tools/attempts.js';
import { actionsDeferred, legsOf, type Sent, toolsSent } from './effects.js';

export const TERMINATED = 'terminated';

/** A gateway is heard from more often than this, so a call was over by then, however long its workflow stayed open. */
const SILENCE_MS = 60_000;

/** A call whose workflow was stopped from outside. */
export interface StoppedCall {
  record: CallRecord;
  events: HistoryEvent[];
  closedAt: number;
  /** To follow "Its workflow". */
  fate: string;
}

/** What the history shows that the call did, by idempotency key. No `step` has a part in it. */
interface Done {
  sent: Map<string, Sent>;
  deferred: Map<string, ActionRequest>;
}

function isAsDone(job: Job, key: string, { sent, deferred }: Done): boolean {
  const [request, action] = [sent.get(key), deferred.get(key)?.action];
  if (action) return job.kind === 'defer' && canonicalJson(job.action) === canonicalJson(action);
  if (!request) return true;
  if (job.kind !== 'tool' || job.tool !== request.tool) return false;
  return job.tool === 'sms' || canonicalJson(job.args) === canonicalJson(request.args);
}

/** The state after as much of the journal as today's `step` takes the way that the call really went. */
function foldWhileTrue({ start, journal }: CallRecord, done: Done): { state: CallState; isWhole: boolean } {
  let state = initialState(start);
  if (start.engine > ENGINE_VERSION) return { state, isWhole: false };
  const visits = new Set([state.visit.id]);
  const keyOf = (job: Job) => idempotencyKey(start.call.id, job);
  const unexplained = new Set([...done.sent.keys(), ...done.deferred.keys()]);
  for (const entry of journal) {
    const next = step(planOf(start), state, entry).state;
    // Earlier releases noted only the stage, or nothing, so the inputs' own evidence is checked as well.
    const agrees =
      ['', next.stage.id, digestOf(next)].includes(entry.reached) &&
      (!('began' in entry) || visits.has(entry.began)) &&
      next.jobs.every((job) => !unexplained.has(keyOf(job)) || isAsDone(job, keyOf(job), done));
    if (!agrees) return { state, isWhole: false };
    state = next;
    visits.add(state.visit.id);
    for (const job of state.jobs) unexplained.delete(keyOf(job));
  }
  return { state, isWhole: unexplained.size === 0 };
}

function resultOf(job: Job, key: string, { sent, deferred }: Done, bridgedBy: string | undefined): JobResult {
  if (deferred.has(key)) return { status: 'ok', value: { id: key } };
  if (job.id === bridgedBy) return { status: 'ok', value: null };
  return sent.get(key)?.result ?? notStarted("The call's workflow was stopped before the work began.", TERMINATED);
}

/** In place of all that would have been worked out from a state that cannot be trusted. */
function handToStaff(start: CallStart, state: CallState, { sent, deferred }: Done, at: number) {
  const afterCall = planOf(start).afterCall.map((work) => ('tool' in work ? work.tool : work.flow));
  const requests = [...sent].map(([key, { tool, args, result }]) => ({ tool, args, status: result.status, key }));
  const opening = openingFor(start, state.slots, {
    kind: 'problem',
    title: 'Check a call that could not be followed to its end',
    promisedBy: state.visit.state || 'after_call',
    details: { requests, actions_begun: [...deferred.keys()], after_call_not_run: afterCall },
  });
  const message =
    'Its workflow was stopped, and this release of Riff takes its inputs another way than the call went. ' +
    'Its deferred actions have begun. Its after_call has not run.';
  return problemEntry(`${start.call.id}-unfollowed`, opening, message, at);
}

/** Ends a stopped call on paper: each open job gets the result that the history shows, and the rest is as after any call. */
export function closeCall({ record, events, closedAt, fate }: StoppedCall) {
  const { start, journal } = record;
  const deferred = new Map(actionsDeferred(events).map((request) => [request.id, request]));
  const done = { sent: toolsSent(events), deferred };
  const known = foldWhileTrue(record, done);
  const heardAt = events.findLast(({ kind }) => kind === 'signal')?.at ?? start.startedAt;
  const at = Math.min(closedAt, heardAt + SILENCE_MS);
  const { bridgedBy } = legsOf(events);

  const gap: InputBody = { type: 'notice', about: 'gap', reason: `The call's workflow ${fate}.` };
  const hangup: InputBody = { type: 'hangup', by: 'operator', outcome: TERMINATED };
  const results = known.state.jobs.map((job): InputBody => {
    return { type: 'result', job: job.id, result: resultOf(job, idempotencyKey(start.call.id, job), done, bridgedBy) };
  });
  const closing = [gap, hangup, ...(known.isWhole ? results : [])].map(
    (body, index): JournalEntry => ({ ...body, seq: journal.length + index + 1, at, reached: '' }),
  );
  // An End that only today's `step` reaches is no outcome of this call.
  const before = known.isWhole ? known.state : { ...known.state, outcome: null, phase: 'live' as const };
  const state = closing.reduce((current, entry) => step(planOf(start), current, entry).state, before);

  const work = afterwards(start, state, [...deferred.keys()], closedAt);
  const closed = { record: { start, journal: [...journal, ...closing] }, outcome: state.outcome ?? TERMINATED };
  if (known.isWhole) return { ...closed, work };
  // Calling someone who may have asked not to be called is the worse mistake.
  const { doNotCall } = afterwards(start, known.state, [], closedAt);
  const entries = [handToStaff(start, state, done, closedAt)];
  return { ...closed, work: { ...work, actions: [], origin: undefined, entries, doNotCall } };
}
