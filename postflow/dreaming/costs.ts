import type { Meaning } from '../../engine/call/listening.js';
import { canonicalJson } from '../../engine/json.js';
import { type Attempt, type Goal, labelOf } from './goals.js';

/** What things cost a caller, in turns. A wrong route is worse than a question, and a question beats a miss. */
export const COST = {
  /** A model found the option after a wait. */
  model: 0.5,
  rightQuestion: 1,
  /** Hearing a reprompt, and answering again. */
  miss: 2,
  wrongQuestion: 3,
  wrongRoute: 6,
  /** Never getting what they called for. */
  unserved: 6,
  silentSecond: 0.1,
};

function labelsOf(meaning: Meaning, question: string): string[] {
  if (meaning.kind === 'option' || meaning.kind === 'interrupt') return [labelOf(meaning)];
  if (meaning.kind === 'unsure') return meaning.candidates.map(labelOf);
  return meaning.kind === 'values' ? [`value:${canonicalJson(meaning.values[question.slice('slot:'.length)])}`] : [];
}

/** What taking an attempt to mean this would have cost. Undefined if the recording does not show what was wanted. */
export function costOf(meaning: Meaning, attempt: Attempt, goal: Goal, hasFallback: boolean): number | undefined {
  const labels = labelsOf(meaning, goal.question);
  const wanted = attempt.meaning?.kind === 'interrupt' ? labelOf(attempt.meaning) : goal.wanted;
  // With a fallback, a last attempt that matched nothing and still led somewhere was settled by the model.
  if (labels.length === 0) return hasFallback && wanted && attempt === goal.attempts.at(-1) ? COST.model : COST.miss;
  if (wanted === undefined && !labels.every((label) => goal.refused.includes(label))) return undefined;
  const right = wanted !== undefined && labels.includes(wanted);
  const asks = meaning.kind === 'unsure' || (meaning.kind === 'values' && meaning.unsure);
  if (asks) return right ? COST.rightQuestion : COST.wrongQuestion;
  return right ? 0 : COST.wrongRoute;
}
