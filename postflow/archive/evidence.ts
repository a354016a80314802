import { TRACE_FORMAT } from '../../engine/call/trace.js';
import { fold } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { planOf } from '../../engine/step.js';
import { ARCHIVE_FORMAT, type Evidence } from './types.js';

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
