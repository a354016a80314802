import { FUNCTION_WORDS, isFiller } from './common-words.js';
import type { Choice, Term } from './menu.js';

export interface ExampleModel {
  postings: Map<string, Map<Choice, number>>;
  weights: Map<string, number>;
  /** Choices with enough examples to judge a sentence by. */
  taught: Set<Choice>;
}
export const DEFAULT_THRESHOLDS = { accept: 0.4, confirm: 0.2 };
const prior = (word: string) => (FUNCTION_WORDS.has(word) ? 0.3 : isFiller(word) ? 0.5 : 1);
export function learnExamples(lessons: { choice: Choice; phrases: Term[][]; examples: Term[][] }[]): ExampleModel {
  const postings = new Map<string, Map<Choice, number>>();
  for (const { choice, phrases, examples } of lessons) {
    if (examples.length === 0) continue;
    const sums = new Map<string, number>();
    for (const terms of [...phrases, ...examples])
      for (const { stem, word } of terms) sums.set(stem, (sums.get(stem) ?? 0) + prior(word));
    const norm = Math.hypot(...sums.values());
    for (const [stem, sum] of sums) postings.set(stem, (postings.get(stem) ?? new Map()).set(choice, sum / norm));
  }
  return {
    postings,
    weights: new Map(),
    taught: new Set(lessons.filter(({ examples }) => examples.length >= 5).map(({ choice }) => choice)),
  };
}
export const knowsWord = (model: ExampleModel, choice: Choice, term: Term): boolean =>
  model.postings.get(term.stem)?.has(choice) === true;
export function rankByExamples(model: ExampleModel, terms: Term[]): { choice: Choice; score: number }[] {
  const norm = Math.hypot(...terms.map(({ word }) => prior(word)));
  const scores = new Map<Choice, number>();
  for (const { stem, word } of terms)
    for (const [choice, weight] of model.postings.get(stem) ?? [])
      scores.set(choice, (scores.get(choice) ?? 0) + (weight * prior(word)) / norm);
  return [...scores].map(([choice, score]) => ({ choice, score })).sort((a, b) => b.score - a.score);
}
