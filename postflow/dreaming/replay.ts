import type { CallState } from '../../engine/call/state.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { traceOf } from '../../engine/wording/sentences.js';
import { hasSameEffects, heardAgain, stepThrough } from '../replay/rehear.js';
import { costOf } from './costs.js';
import type { RecordedCall } from './recorded-calls.js';
import type { CallEffect } from './types.js';

export type Replayed =
  | { kind: 'same' }
  /** The call was made on another version, and left the baseline before the candidate made any difference. */
  | { kind: 'outdated' }
  /** `gain` is for that one decision, and null if it was no decision or the recording cannot judge it. */
  | { kind: 'departs'; departs: NonNullable<CallEffect['departs']>; gain: number | null };

/** What the Talker and the Director would be asked. Asked something else, they might have said something else. */
const promptsIn = ({ stage, jobs }: CallState): string =>
  JSON.stringify([stage.talk, jobs.filter((job) => job.kind === 'verdict' && job.request.role === 'director')]);

const heardUnder = (plan: Plan, { start, journal }: CallRecord) =>
  stepThrough({ start: { ...start, plan, flow: undefined }, journal }, heardAgain);

/** Replays one call under both plans, up to the first input after which its caller would have heard something else. */
export function replayPair(call: RecordedCall, baseline: Plan, candidate: Plan): Replayed {
  const [old, changed] = [heardUnder(baseline, call.record), heardUnder(candidate, call.record)];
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
      const [was, now] = [a, b].map(({ input: heard }) =>
        'meaning' in heard && heard.meaning && found
          ? costOf(heard.meaning, found.attempt, found.goal, hasFallback)
          : undefined,
      );
      return { kind: 'departs', departs, gain: was === undefined || now === undefined ? null : was - now };
    }
    if (promptsIn(a.state) !== promptsIn(b.state)) return { kind: 'departs', departs, gain: null };
    const drifted = (recordedWait ?? 0) !== oldWait && waitMatters(oldWait);
    if (drifted || !hasSameEffects(events, a.events, baseline.language)) return { kind: 'outdated' };
  }
  return { kind: 'same' };
}
