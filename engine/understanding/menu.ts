import type { Choice } from '../call/listening.js';
import type { Language } from '../languages/understanding.js';
import type { Term } from './language/findings.js';
import { type Sound, soundOf } from './language/sound-alike.js';
import { isBreak, isWord } from './language/words.js';
import { type Said, saidOf } from './said.js';

export interface Phrase {
  choice: Choice;
  words: string[];
  stems: string[];
  sound: Sound;
}

/** A list of choices, indexed for matching. */
export interface Menu {
  language: Language;
  choices: Choice[];
  /** Names, aliases and examples by their joined stems. */
  exact: Map<string, Choice[]>;
  /** Names and aliases. */
  phrases: Phrase[];
  byFirstStem: Map<string, Phrase[]>;
  /** The choices in whose names and aliases a telling word occurs. */
  byStem: Map<string, Choice[]>;
  /** Each choice's names, aliases and examples. */
  wordings: Map<Choice, Term[][]>;
  examples: ExampleModel;
}

/** Items of a run-time list have names such as `#3`, which no caller says. */
export const isItem = ({ name }: Choice): boolean => name.startsWith('#');

/** An item proper, and not the choice that turns the page. */
export const isListed = ({ name }: { name: string }): boolean => /^#\d/.test(name);

export const namesOf = (choice: Choice): string[] =>
  isItem(choice) ? choice.aliases : [choice.name.replace(/([a-z])([A-Z])/g, '$1 $2'), ...choice.aliases];

export function termsOf({ words, language }: Pick<Said, 'words' | 'language'>): Term[] {
  const { articles, hesitations, courtesies, isFiller } = language.common;
  const terms: Term[] = [];
  const bare = words.filter(isWord).every((word) => articles.has(word));
  let opensClause = false;
  let article: string | undefined;
  for (const [at, word] of words.entries()) {
    // The letter in "gate A" is no article.
    const next = words[at + 1] ?? '';
    if (isBreak(word)) opensClause = true;
    else if (articles.has(word) && !bare && isWord(next) && !courtesies.has(next)) article = word;
    else if (isWord(word) && !hesitations.has(word)) {
      terms.push({ word, stem: language.menus.stem(word), filler: isFiller(word), opensClause, article });
      [opensClause, article] = [false, undefined];
    }
  }
  return terms;
}

export const termsIn = (phrase: string, language: Language): Term[] => termsOf(saidOf(phrase, language));
export const stemLine = (terms: Term[]): string => terms.map(({ stem }) => stem).join(' ');

function add<T>(map: Map<string, T[]>, key: string, value: T): void {
  const list = map.get(key);
  if (!list) map.set(key, [value]);
  else if (list.at(-1) !== value) list.push(value);
}

function index(choices: Choice[], language: Language): Menu {
  const menu: Omit<Menu, 'examples'> = {
    language,
    choices,
    exact: new Map(),
    phrases: [],
    byFirstStem: new Map(),
    byStem: new Map(),
    wordings: new Map(),
  };
  const choiceTerms = choices.map((choice) => {
    const read = (texts: string[]) => texts.map((text) => termsIn(text, language)).filter((terms) => terms.length > 0);
    const [phrases, examples] = [read(namesOf(choice)), read(choice.examples)];
    menu.wordings.set(choice, [...phrases, ...examples]);
    for (const terms of [...phrases, ...examples]) add(menu.exact, stemLine(terms), choice);
    for (const terms of phrases) {
      const words = terms.map(({ word }) => word);
      const phrase = { choice, words, stems: terms.map(({ stem }) => stem), sound: soundOf(words) };
      menu.phrases.push(phrase);
      add(menu.byFirstStem, phrase.stems[0] ?? '', phrase);
      for (const { filler, stem } of terms) if (!filler) add(menu.byStem, stem, choice);
    }
    return { choice, phrases, examples };
  });
  return { ...menu, examples: learnExamples(choiceTerms, language) };
}

/** Options with `if` give one state several lists. More than this many are rebuilt as needed. */
const MAX_MENUS_PER_CHOICE = 8;
const menus = new WeakMap<Choice, Menu[]>();

/** Cached by the identity of the choices, which live as long as their plan. */
export function menuOf(choices: Choice[], language: Language): Menu {
  const [first] = choices;
  if (!first) return index([], language);
  const known = menus.get(first) ?? [];
  const isSame = (other: Choice[]) => other.length === choices.length && other.every((one, at) => one === choices[at]);
  const found = known.find((menu) => menu.language === language && isSame(menu.choices));
  if (found) return found;
  const menu = index(choices, language);
  menus.set(first, [menu, ...known].slice(0, MAX_MENUS_PER_CHOICE));
  return menu;
}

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

type ChoiceTerms = { choice: Choice; phrases: Term[][]; examples: Term[][] };

/** Stemmed, rarity-weighted words, compared by cosine. A word that no example has counts against every choice. */
interface ExampleModel {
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

function learnExamples(choiceTerms: ChoiceTerms[], language: Language): ExampleModel {
  const classes = choiceTerms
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
  const taught = new Set(
    choiceTerms.filter(({ examples }) => examples.length >= LEAST_TAUGHT).map(({ choice }) => choice),
  );
  const model: ExampleModel = { language, centroids: new Map(), examples: new Map(), rarity, taught };

  let id = 0;
  for (const { choice, bags, shares } of classes) {
    const words = new Map(bags.flatMap((bag) => [...bag]));
    const scale = (feature: string) => (rarity.get(feature) ?? 1) * (shares.get(feature) ?? 0) ** FREQUENCY_POWER;
    for (const [feature, weight] of unit(words, scale))
      model.centroids.set(feature, (model.centroids.get(feature) ?? new Map()).set(choice, weight));
    for (const bag of bags) {
      id++;
      for (const [feature, weight] of unit(bag, (one) => rarity.get(one) ?? 1))
        add(model.examples, feature, { id, choice, weight });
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
  const blended = (choice: Choice, score: number) =>
    (1 - NEAREST_SHARE) * score + NEAREST_SHARE * (nearest.get(choice) ?? 0);
  return [...overall]
    .map(([choice, score]) => ({ choice, score: blended(choice, score) }))
    .sort((a, b) => b.score - a.score);
}
