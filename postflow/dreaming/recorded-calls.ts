import { hash } from 'node:crypto';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { type CallQuery, type CallRow, callStore } from '../../adapters/database/calls.js';
import type { Database } from '../../adapters/database/database.js';
import { UserError } from '../../adapters/user-error.js';
import type { StepEvent, TraceEvent } from '../../engine/call/trace.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { planOf } from '../../engine/step.js';
import type { DialPolicy } from '../../engine/tools/phone-number.js';
import { readEvidence, type Storage } from '../archive/files.js';
import { groupBy } from '../debugger/timeline.js';
import { stepThrough } from '../replay/rehear.js';
import { type Goal, goalsOf, type Moment } from './goals.js';

export interface RecordedCall {
  id: string;
  /** The other party's number, or the call's id if it was withheld. */
  caller: string;
  simulated: boolean;
  record: CallRecord;
  moments: Moment[];
  events: TraceEvent[];
  goals: Goal[];
  /** Where it may dial when it is simulated again. */
  dialPolicy?: DialPolicy;
}

/** What fixes the state that the next input meets. Wording may differ. */
const routeOf = (events: (TraceEvent | StepEvent)[]): string =>
  String(
    events.flatMap((event) => {
      if (event.type === 'transition_committed') return event.visit_id;
      return event.type === 'stage_started' ? event.stage_id : [];
    }),
  );

/** States come from today's `step`, so they are true of a call only until that would have taken it another way. */
function momentsOf(record: CallRecord, recorded: TraceEvent[]): Moment[] {
  const then = groupBy(recorded, ({ seq }) => seq);
  const moments: Moment[] = [];
  for (const { input, before, events: today } of stepThrough(record)) {
    const events = then.get(input.seq) ?? [];
    moments.push({ input, before, events });
    if (routeOf(today) !== routeOf(events)) break;
  }
  return moments;
}

/** `events` is the trace as it was archived. */
export function studyCall(record: CallRecord, events: TraceEvent[], simulated: boolean): RecordedCall {
  const moments = momentsOf(record, events);
  const { id, direction, from, to } = record.start.call;
  const caller = (direction === 'outbound' ? to : from) ?? id;
  return { id, caller, simulated, record, moments, events, goals: goalsOf(moments) };
}

async function listFinished(database: Database, query: CallQuery, limit: number): Promise<CallRow[]> {
  const rows: CallRow[] = [];
  let after: string | undefined;
  do {
    const page = await callStore(database).list({ ...query, live: false, after, limit: limit - rows.length });
    rows.push(...page.calls);
    after = page.next ?? undefined;
  } while (after && rows.length < limit);
  return rows;
}

/** The newest calls. Simulated ones are used only if asked for, or if there are no real ones. */
export async function loadCalls({ database, blobs }: Storage, query: CallQuery, limit: number) {
  const real = query.simulated ? [] : await listFinished(database, { ...query, simulated: false }, limit);
  const rows = real.length > 0 ? real : await listFinished(database, { ...query, simulated: true }, limit);
  const plans = new Map<string, Plan>();
  const calls: RecordedCall[] = [];
  for (const { id, simulated } of rows) {
    await yieldToOthers();
    const evidence = await readEvidence(blobs, id).catch((error: unknown) => {
      // One damaged archive must not stop the study of the rest.
      if (!(error instanceof UserError)) throw error;
    });
    if (!evidence) continue;
    const { start, journal } = evidence.record;
    // Each record has its own copy of its plan, and one for each version is enough. A callback's holds only its flow.
    const key = `${start.plan.version} ${start.flow ?? ''}`;
    const plan = plans.get(key) ?? planOf({ plan: start.plan });
    plans.set(key, plan);
    calls.push(studyCall({ start: { ...start, plan }, journal }, evidence.events, simulated));
  }
  return { calls, unreadable: rows.length - calls.length };
}

/** Half of the callers suggest changes and the other half test them. A caller stays on one side for ever. */
export function splitByCaller(calls: RecordedCall[], salt: string) {
  const tests = ({ caller }: RecordedCall) => hash('sha256', `${salt}\n${caller}`, 'buffer').readUInt8(0) % 2 === 1;
  return { proposing: calls.filter((call) => !tests(call)), testing: calls.filter(tests) };
}
