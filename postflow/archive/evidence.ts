import { numbersLeft } from '../../engine/actions/starts.js';
import { TRACE_FORMAT } from '../../engine/call/trace.js';
import { fold } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { planOf } from '../../engine/step.js';
import { normalNumber } from '../../engine/tools/phone-number.js';
import type { Evidence, Manifest } from './types.js';
import { ARCHIVE_FORMAT } from './types.js';

/** What a record alone shows: enough to explain a live call or a simulation, and the start of an archive. */
export function evidenceOf(record: CallRecord, { simulated = false } = {}): Evidence {
  const { state, events } = fold(record);
  const { call, startedAt } = state;
  const endedAt = events.find((event) => event.type === 'call_ended')?.at ?? state.now;
  return {
    manifest: {
      format: ARCHIVE_FORMAT,
      trace_format: TRACE_FORMAT,
      call_id: call.id,
      flow: planOf(record.start).name,
      version: record.start.plan.version,
      direction: call.direction,
      transport: call.transport,
      from: call.from,
      to: call.to,
      started_at: new Date(startedAt).toISOString(),
      duration_sec: Math.round(endedAt - startedAt) / 1000,
      outcome: state.phase === 'over' ? state.outcome : null,
      simulated,
      recording: { on: false, tracks: null },
      backup_transcript: null,
    },
    record,
    events,
    backup: [],
    annotations: [],
  };
}

/** A sensitive number is sealed or masked here, and so is no number. */
const inE164 = (numbers: (string | null | undefined)[]): string[] =>
  numbers.flatMap((number) => (number && normalNumber(number)) || []);

/** What the `phone` slots held at the end. It reads the trace, which today's `step` might not give again. */
export function numbersLeftIn({ record, events }: Evidence): string[] {
  const slots = { ...record.start.slots };
  for (const event of events) {
    if (event.type === 'line_attached') Object.assign(slots, event.slots);
    if (event.type === 'slot_write') slots[event.slot] = event.new;
  }
  return inE164(numbersLeft(record.start, slots));
}

/** Whose call it was: the other party's number first, never the business's own, and then those that they left. */
export function numbersOf(
  call: Pick<Manifest, 'direction' | 'from' | 'to'> | undefined,
  evidence: Evidence | undefined,
  more: string[] = [],
): string[] {
  const other = call?.direction === 'inbound' ? call.from : call?.to;
  return [...inE164([other, ...more]), ...(evidence ? numbersLeftIn(evidence) : [])];
}
