import { listenAt } from '../../../engine/analysis/listen-at.js';
import type { ChooseState, CollectState, Thresholds } from '../../../engine/plan/plan.js';
import { DEFAULT_THRESHOLDS } from '../../../engine/understanding/menu.js';
import { costOf } from '../goals.js';
import { placeOf } from '../places.js';
import type { FlowSource } from '../source.js';
import { quantile, sum } from '../statistics.js';
import type { Proposal } from '../types.js';
import { type CallerAttempt, callersIn, heardToday, LEAST_CALLERS } from './attempts.js';

/** A timeout should outlast nearly every caller's thinking, with this much to spare. */
const THINKERS_COVERED = 0.98;
const SPARE_MS = 1000;
/** Shorter than this hurries people, whatever a sample of them did. */
const SHORTEST_TIMEOUT_MS = 4000;
const LEAST_ANSWERS_TO_SHORTEN = 50;
const SHIFTS = [0.6, 0.8, 1.25, 1.6];
/** Less than this, in turns over all the calls, is not worth a place among the candidates. */
const LEAST_SAVING = 5;

export function proposeTimeout(
  source: FlowSource,
  state: ChooseState | CollectState,
  tries: CallerAttempt[],
): Proposal[] {
  const place = placeOf(source, state, 'no_input_after');
  const answers = tries.filter(({ attempt }) => attempt.action?.kind !== 'silence' && attempt.thinkMs > 0);
  const present = state.noInputAfterMs;
  const thinking = answers.map(({ attempt }) => attempt.thinkMs);
  const enough = Math.ceil((quantile(thinking, THINKERS_COVERED) + SPARE_MS) / 1000) * 1000;
  const late = callersIn(answers.filter(({ attempt }) => attempt.thinkMs > present));
  const silent = callersIn(tries.filter(({ attempt }) => attempt.action?.kind === 'silence' && !attempt.meaning));
  const shorter = Math.max(enough + SPARE_MS, SHORTEST_TIMEOUT_MS);
  const lengthen = late >= LEAST_CALLERS && enough > present;
  const shorten =
    late === 0 && silent >= LEAST_CALLERS && answers.length >= LEAST_ANSWERS_TO_SHORTEN && shorter < present - SPARE_MS;
  if (!place || !(lengthen || shorten)) return [];
  const value = `${(lengthen ? enough : shorter) / 1000}s`;
  const reason = lengthen
    ? `${late} callers began to answer just after the timeout, over the reprompt.`
    : `${silent} callers sat through the whole wait, and those who answered did so much sooner.`;
  const title = `${state.name}: wait ${value} for an answer, not ${present / 1000}s`;
  return [{ kind: 'timeout', title, reason, edits: [{ ...place, op: 'set', value }], shadow: false }];
}

export function proposeThreshold(source: FlowSource, state: ChooseState, tries: CallerAttempt[]): Proposal[] {
  const listen = listenAt(source.plan, state.name);
  if (listen?.expect.kind !== 'option' || state.options.every(({ examples }) => examples.length === 0)) return [];
  const { expect } = listen;
  const present = { ...DEFAULT_THRESHOLDS, ...state.thresholds };
  const costsAt = (thresholds: Thresholds) =>
    heardToday(tries, { ...listen, expect: { ...expect, thresholds } }).map(({ meaning, attempt, goal }) =>
      costOf(meaning, attempt, goal, state.fallback !== undefined),
    );
  const before = costsAt(present);
  const trials = (['accept', 'confirm'] as const).flatMap((key) =>
    SHIFTS.map((shift) => {
      const value = Math.min(1, Math.round(present[key] * shift * 100) / 100);
      const thresholds = { ...present, [key]: value };
      const gains =
        thresholds.confirm > thresholds.accept
          ? []
          : costsAt(thresholds).map((cost, at) => (before[at] ?? cost ?? 0) - (cost ?? before[at] ?? 0));
      return { key, value, saving: sum(gains) };
    }),
  );
  const [best] = trials.sort((a, b) => b.saving - a.saving);
  const place = best && best.saving >= LEAST_SAVING && placeOf(source, state, 'thresholds', best.key);
  if (!place) return [];
  const title = `${state.name}: ${best.key === 'accept' ? 'take' : 'ask about'} a likeness to the examples from ${best.value}, not ${present[best.key]}`;
  const reason = `It would have saved ${Math.round(best.saving)} turns on the calls that suggested it.`;
  return [{ kind: 'threshold', title, reason, edits: [{ ...place, op: 'set', value: best.value }], shadow: false }];
}
