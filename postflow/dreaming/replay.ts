import type { Job } from '../../engine/call/job.js';
import type { Meaning } from '../../engine/call/listening.js';
import type { CallState } from '../../engine/call/state.js';
import type { StepEvent } from '../../engine/call/trace.js';
import type { Plan } from '../../engine/plan/plan.js';
import { initialState, step } from '../../engine/step.js';
import { traceOf } from '../../engine/wording/sentences.js';
import { hasSameEffects, heardAgain } from '../replay/rehear.js';
import { costOf } from './costs.js';
import type { RecordedCall } from './recorded-calls.js';
import type { CallEffect } from './types.js';

export type Replayed =
  | { kind: 'same' }
  /** The call was made on another version, and left the baseline before the candidate made any difference. */
  | { kind: 'outdated' }
  /** `gain` is for that one decision, and null if it was no decision or the recording cannot judge it. */
  | { kind: 'departs'; departs: NonNullable<CallEffect['departs']>; gain: number | null };

interface Frame {
  before: CallState;
  meaning?: Meaning;
  events: StepEvent[];
  /** What the Talker and the Director would be asked. Asked something else, they might have said something else. */
  prompts: string;
}

const isForDirector = (job: Job): boolean => job.kind === 'verdict' && job.request.role === 'director';

/** The recorded words and keys heard again under `plan`. Lazy, as only the start of a replay is evidence. */
function* frames({ record: { start, journal } }: RecordedCall, plan: Plan): Generator<Frame, undefined> {
  let state = initialState({ ...start, plan, flow: undefined });
  for (const recorded of journal) {
    const before = state;
    const input = heardAgain(recorded, before.stage.listen, before.stage.sensitive);
    const result = step(plan, before, input);
    state = result.state;
    yield {
      before,
      meaning: 'meaning' in input ? input.meaning : undefined,
      events: result.events,
      prompts: JSON.stringify([state.stage.talk, state.jobs.filter(isForDirector)]),
    };
  }
}

/** Replays one call under both plans, up to the first input after which its caller would have heard something else. */
export function replayPair(call: RecordedCall, baseline: Plan, candidate: Plan): Replayed {
  const [old, changed] = [frames(call, baseline), frames(call, candidate)];
  const attempts = new Map(
    call.goals.flatMap((goal) => goal.attempts.map((attempt) => [attempt.seq, { goal, attempt }])),
  );
  for (const { input, before, events } of call.moments) {
    const [a, b] = [old.next().value, changed.next().value];
    if (!a || !b) break;
    const found = attempts.get(input.seq);
    const departs = { visit_id: before.visit.id, at_ms: Math.round(input.at - call.record.start.startedAt) };
    const [recordedWait, oldWait = 0, newWait = 0] = [before, a.before, b.before].map(
      ({ stage }) => stage.timer?.afterMs,
    );
    const waitMatters = (wait: number) => input.type === 'timeout' || (found?.attempt.thinkMs ?? 0) > wait;
    if (oldWait !== newWait && waitMatters(Math.min(oldWait, newWait))) return { kind: 'departs', departs, gain: null };
    if (!hasSameEffects(traceOf(a.events, baseline.language), b.events, candidate.language)) {
      const state = found && baseline.states[found.goal.state];
      const hasFallback = state?.kind === 'choose' && state.fallback !== undefined;
      const [was, now] = [a, b].map(
        ({ meaning }) => meaning && found && costOf(meaning, found.attempt, found.goal, hasFallback),
      );
      return { kind: 'departs', departs, gain: was === undefined || now === undefined ? null : was - now };
    }
    if (a.prompts !== b.prompts) return { kind: 'departs', departs, gain: null };
    const drifted = (recordedWait ?? 0) !== oldWait && waitMatters(oldWait);
    if (drifted || !hasSameEffects(events, a.events, baseline.language)) return { kind: 'outdated' };
  }
  return { kind: 'same' };
}
