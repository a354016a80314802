import { stemmer } from 'stemmer';
import type { Phrasing } from '../plan.js';
import { ARTICLES, HESITATIONS, isFiller } from './language/english/common-words.js';
import { DEFAULT_LANGUAGE } from './language/language.js';
import { saidOf } from './said.js';
import { type ExampleModel, learnExamples } from './similarity.js';
import { type Sound, soundOf } from './sound-alike.js';
import { isBreak, isWord } from './tokens.js';

export type Choice = Phrasing & { position?: number };

/** A word that takes part in matching. */
export interface Term {
  word: string;
  stem: string;
  /** A comma or a full stop comes before it. */
  opensClause: boolean;
  /** An article was skipped before it. */
  determined: boolean;
}

export interface Phrase {
  choice: Choice;
  stems: string[];
  sound: Sound;
}

/** A list of choices, indexed for matching. */
export interface Menu {
  choices: Choice[];
  /** Names, aliases and examples by their joined stems. */
  exact: Map<string, Choice[]>;
  /** Names and aliases. */
  phrases: Phrase[];
  byFirstStem: Map<string, Phrase[]>;
  /** The choices in whose names and aliases a telling word occurs. */
  byStem: Map<string, Choice[]>;
  examples: ExampleModel;
}

/** Items of a run-time list have names such as `#3`, which no caller says. */
export const isItem = ({ name }: Choice): boolean => name.startsWith('#');

export const namesOf = (choice: Choice): string[] =>
  isItem(choice) ? choice.aliases : [choice.name.replace(/([a-z])([A-Z])/g, '$1 $2'), ...choice.aliases];

export function termsOf(words: string[]): Term[] {
  const terms: Term[] = [];
  const bare = words.filter(isWord).every((word) => ARTICLES.has(word));
  let [opensClause, determined] = [false, false];
  for (const [at, word] of words.entries()) {
    // The letter in "gate A" is no article.
    const article = ARTICLES.has(word) && !bare && isWord(words[at + 1] ?? '') && words[at + 1] !== 'please';
    if (isBreak(word)) opensClause = true;
    else if (article) determined = true;
    else if (isWord(word) && !HESITATIONS.has(word)) {
      // The stemmer would make "news" of "new" and the reverse.
      terms.push({ word, stem: word === 'news' ? word : stemmer(word), opensClause, determined });
      [opensClause, determined] = [false, false];
    }
  }
  return terms;
}

const termsIn = (phrase: string): Term[] => termsOf(saidOf(phrase, DEFAULT_LANGUAGE).words);
export const stemLine = (terms: Term[]): string => terms.map(({ stem }) => stem).join(' ');

function add<T>(map: Map<string, T[]>, key: string, value: T): void {
  const list = map.get(key);
  if (!list) map.set(key, [value]);
  else if (list.at(-1) !== value) list.push(value);
}

function index(choices: Choice[]): Menu {
  const menu: Omit<Menu, 'examples'> = {
    choices,
    exact: new Map(),
    phrases: [],
    byFirstStem: new Map(),
    byStem: new Map(),
  };
  const lessons = choices.map((choice) => {
    const phrases = namesOf(choice)
      .map(termsIn)
      .filter((terms) => terms.length > 0);
    const examples = choice.examples.map(termsIn).filter((terms) => terms.length > 0);
    for (const terms of [...phrases, ...examples]) add(menu.exact, stemLine(terms), choice);
    for (const terms of phrases) {
      const phrase = { choice, stems: terms.map(({ stem }) => stem), sound: soundOf(terms.map(({ word }) => word)) };
      menu.phrases.push(phrase);
      add(menu.byFirstStem, phrase.stems[0] ?? '', phrase);
      for (const { word, stem } of terms) if (!isFiller(word)) add(menu.byStem, stem, choice);
    }
    return { choice, phrases, examples };
  });
  return { ...menu, examples: learnExamples(lessons) };
}

/** Options with `if` give one state several lists. More than this many are rebuilt as needed. */
const MAX_MENUS_PER_CHOICE = 8;
const menus = new WeakMap<Choice, Menu[]>();
const EMPTY = index([]);

/** Cached by the identity of the choices, which live as long as their plan. */
export function menuOf(choices: Choice[]): Menu {
  const [first] = choices;
  if (!first) return EMPTY;
  const known = menus.get(first) ?? [];
  const found = known.find(
    (menu) => menu.choices.length === choices.length && menu.choices.every((choice, at) => choice === choices[at]),
  );
  if (found) return found;
  const menu = index(choices);
  menus.set(first, [menu, ...known].slice(0, MAX_MENUS_PER_CHOICE));
  return menu;
}
