import type { Language } from './language/language.js';
import type { Choice, Term } from './menu.js';

/**
 * Chosen by leave-one-out over four menus, so that under 2% of off-menu lines reach `accept`,
 * and under 15% reach `confirm`.
 */
export const DEFAULT_THRESHOLDS = { accept: 0.34, confirm: 0.16 };

/** The share of the score that comes from the one nearest example. The rest comes from all of them together. */
const NEAREST_SHARE = 0.3;
/** Under 1, so that a word in every example does not drown those in a few. */
const FREQUENCY_POWER = 0.75;
/** With fewer examples than this, their silence about a word means nothing. */
const LEAST_TAUGHT = 5;
/** Amounts and dates differ from caller to caller, so all numbers are one word. */
const ANY_NUMBER = '#';

type Vector = Map<string, number>;

export interface Lesson {
  choice: Choice;
  phrases: Term[][];
  examples: Term[][];
}

/** Stemmed, rarity-weighted words, compared by cosine. A word that no example has counts against every choice. */
export interface ExampleModel {
  language: Language;
  /** For each word, the choices that use it, with its weight in their centroids. */
  centroids: Map<string, Map<Choice, number>>;
  /** For each word, the examples that have it. */
  examples: Map<string, { id: number; choice: Choice; weight: number }[]>;
  /** 1 for a word of one choice, and less the more evenly choices share it. */
  rarity: Map<string, number>;
  /** Choices with enough examples to judge a sentence by. */
  taught: Set<Choice>;
}

const featureOf = ({ stem }: Term): string => (/^\d/.test(stem) ? ANY_NUMBER : stem);

function weightOf({ word, filler }: Term, { common, menus }: Language): number {
  if (common.functionWords.has(word)) return 0.3;
  return filler || menus.weakWords.has(word) || /^\d/.test(word) ? 0.5 : 1;
}

const bagOf = (terms: Term[], language: Language): Vector =>
  new Map(terms.map((term) => [featureOf(term), weightOf(term, language)]));

function unit(bag: Vector, scale: (feature: string) => number): Vector {
  const scaled = [...bag].map(([feature, weight]): [string, number] => [feature, weight * scale(feature)]);
  const length = Math.sqrt(scaled.reduce((sum, [, weight]) => sum + weight ** 2, 0));
  return new Map(scaled.map(([feature, weight]) => [feature, weight / length]));
}

const increase = <Key>(sums: Map<Key, number>, key: Key, amount: number) =>
  sums.set(key, (sums.get(key) ?? 0) + amount);

export function learnExamples(lessons: Lesson[], language: Language): ExampleModel {
  const classes = lessons
    .filter(({ examples }) => examples.length > 0)
    .map(({ choice, phrases, examples }) => {
      const bags = [...phrases, ...examples].map((terms) => bagOf(terms, language));
      const shares: Vector = new Map();
      for (const bag of bags) for (const feature of bag.keys()) increase(shares, feature, 1 / bags.length);
      return { choice, bags, shares };
    });
  const [sums, squares]: [Vector, Vector] = [new Map(), new Map()];
  for (const [feature, share] of classes.flatMap(({ shares }) => [...shares])) {
    increase(sums, feature, share);
    increase(squares, feature, share ** 2);
  }
  const rarity = new Map([...sums].map(([feature, sum]) => [feature, Math.sqrt(squares.get(feature) ?? 0) / sum]));
  const taught = new Set(lessons.filter(({ examples }) => examples.length >= LEAST_TAUGHT).map(({ choice }) => choice));
  const model: ExampleModel = { language, centroids: new Map(), examples: new Map(), rarity, taught };

  let id = 0;
  for (const { choice, bags, shares } of classes) {
    const words = new Map(bags.flatMap((bag) => [...bag]));
    const centroid = unit(
      words,
      (feature) => (rarity.get(feature) ?? 1) * (shares.get(feature) ?? 0) ** FREQUENCY_POWER,
    );
    for (const [feature, weight] of centroid)
      model.centroids.set(feature, (model.centroids.get(feature) ?? new Map()).set(choice, weight));
    for (const bag of bags) {
      id++;
      for (const [feature, weight] of unit(bag, (one) => rarity.get(one) ?? 1)) {
        const holders = model.examples.get(feature) ?? [];
        holders.push({ id, choice, weight });
        model.examples.set(feature, holders);
      }
    }
  }
  return model;
}

export const knowsWord = (model: ExampleModel, choice: Choice, term: Term): boolean =>
  model.centroids.get(featureOf(term))?.has(choice) === true;

/** Scores from 0 to 1, best first, for the choices that share a word with the utterance. */
export function rankByExamples(model: ExampleModel, terms: Term[]): { choice: Choice; score: number }[] {
  const overall = new Map<Choice, number>();
  const perExample = new Map<number, number>();
  const nearest = new Map<Choice, number>();
  for (const [feature, weight] of unit(bagOf(terms, model.language), (one) => model.rarity.get(one) ?? 1)) {
    for (const [choice, own] of model.centroids.get(feature) ?? []) increase(overall, choice, weight * own);
    for (const { id, choice, weight: own } of model.examples.get(feature) ?? []) {
      increase(perExample, id, weight * own);
      nearest.set(choice, Math.max(nearest.get(choice) ?? 0, perExample.get(id) ?? 0));
    }
  }
  return [...overall]
    .map(([choice, score]) => ({
      choice,
      score: (1 - NEAREST_SHARE) * score + NEAREST_SHARE * (nearest.get(choice) ?? 0),
    }))
    .sort((a, b) => b.score - a.score);
}
