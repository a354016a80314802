import type { CallState } from '../call/state.js';
import type { TraceEvent } from '../call/trace.js';
import { filled, type JsonObject } from '../json.js';
import { maskValues } from '../sealed.js';
import { initialState, planOf, step } from '../step.js';
import { traceOf } from '../wording/sentences.js';
import type { BuiltInWords } from '../wording/speaking.js';
import type { CallRecord } from './messages.js';

/** A call's state and whole trace, worked out from its record. */
export function fold(
  { start, journal }: CallRecord,
  builtIns?: BuiltInWords,
): { state: CallState; events: TraceEvent[] } {
  const plan = planOf(start);
  let state = initialState(start);
  const events: TraceEvent[] = [];
  for (const input of journal) {
    const result = step(plan, state, input);
    state = result.state;
    events.push(...traceOf(result.events, plan.language, builtIns));
  }
  return { state, events };
}

export interface CallSummary {
  id: string;
  path: string[];
  /** The sentences that began to play. */
  spoken: string[];
  /** Those that hold a value. */
  slots: JsonObject;
  outcome: string | null;
}

export function summarise(id: string, state: Pick<CallState, 'slots' | 'outcome'>, events: TraceEvent[]): CallSummary {
  return {
    id,
    path: events.flatMap((event) => (event.type === 'transition_committed' ? [event.to] : [])),
    spoken: events.flatMap((event) => (event.type === 'audio_done' ? event.played.map(({ text }) => text) : [])),
    slots: maskValues(filled(state.slots)),
    outcome: state.outcome,
  };
}
