import type { TraceEvent } from '../../engine/call/trace.js';
import type { CallSummary } from '../../engine/protocol/fold.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { planOf } from '../../engine/step.js';
import type { Difference } from './rehear.js';

export interface ReplayOptions {
  /** A flow's file or folder. The recorded words and keys are heard again under it. */
  flow?: string;
  /** The keys of `RIFF_PAYLOAD_KEY`, if the history is encrypted. */
  payloadKeys?: string[];
}

export interface Replayed extends CallSummary {
  events: TraceEvent[];
  /** Where `flow`, or with none this release of Riff, would first take the call another way. Null if nowhere. */
  difference: Difference | null;
}

/**
 * Replays a call's Temporal history (JSON text, or parsed), with no server, tool or model.
 * The trace is the one that this release gives.
 */
export async function replayHistory(history: unknown, { flow, payloadKeys }: ReplayOptions = {}): Promise<Replayed> {
  // Loaded here, since every tool imports the package and none should wait for a Temporal worker to load.
  const [{ replayRecord }, { requireFlow }, { fold, summarise }, { differenceInSpeech, rehear }] = await Promise.all([
    import('../../adapters/temporal/replay.js'),
    import('../../preflow/flow-files.js'),
    import('../../engine/protocol/fold.js'),
    import('./rehear.js'),
  ]);
  const record = await replayRecord(history, payloadKeys);
  if (!record) throw new Error('The history replays, but it is not that of a call.');
  const { state, events } = fold(record);
  const plan = flow === undefined ? undefined : (await requireFlow(flow, { models: projectModelsOf(record) })).plan;
  return {
    ...summarise(state.call.id, state, events),
    events,
    difference: (plan ? rehear(record, events, plan) : differenceInSpeech(record, events)) ?? null,
  };
}

/** A test has no riff.yaml, so a state that names no model keeps the one that the call's first state had. */
function projectModelsOf({ start }: CallRecord) {
  const plan = planOf(start);
  return plan.states[plan.start]?.models;
}
