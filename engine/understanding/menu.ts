import type { Choice } from '../call/listening.js';
import type { Language } from './language/language.js';
import type { Doubt, Naming } from './request.js';
import { type Said, saidOf } from './said.js';
import { type ExampleModel, learnExamples } from './similarity.js';
import { type Sound, soundOf } from './sound-alike.js';
import { isBreak, isWord, type Span } from './tokens.js';

export type { Choice };

/** A word that takes part in matching. */
export interface Term {
  word: string;
  stem: string;
  /** It says nothing about which choice is wanted. */
  filler: boolean;
  /** A comma or a full stop comes before it. */
  opensClause: boolean;
  /** The article that was skipped before it. */
  article?: string;
}

/** A language's rules for picking from a menu. */
export interface MenuGrammar {
  stem(word: string): string;
  /** Words that count for little in an example, though they are no fillers. */
  weakWords: ReadonlySet<string>;
  /** How callers say a key, and a place in a list. */
  keyNames(key: string): string[];
  placeNames(place: number): string[];
  /** The key or place that a word may stand for. The last place is -1. */
  numberAt(terms: Term[], at: number): { key: string } | { place: number } | undefined;
  /** Words that announce a key: "option", "press". */
  keyCues: ReadonlySet<string>;
  /** Words that may stand beside a key or a place, though they are no fillers. */
  besideNumbers: ReadonlySet<string>;
  /** Words that stand for a choice and describe none: "the heater one". */
  pronouns: ReadonlySet<string>;
  /** Words that put a second request beside the first. */
  joiners: ReadonlySet<string>;
  /** Whether one choice's name is only what another acts on: "cancel my booking". */
  alters(terms: Term[], verb: Span, thing: Span): boolean;
  /** The stretches that say what the caller does not want. */
  findRefusals(terms: Term[], named: Span[]): Span[];
  /** The place of a self-correction, which replaces all before it. */
  findCorrection(terms: Term[], standing: Span[], refused: Span[]): number | undefined;
  isDoubtfulNo(terms: Term[], mention: Span, follows: boolean): boolean;
  /** Whether the refusal that starts here sets a limit to what was asked for: "but not today". */
  limits(terms: Term[], at: number): boolean;
  takesBack(sequel: Term[]): boolean;
  isNegative(terms: Term[]): boolean;
  /** Whether the caller is asking for time, whatever they name on the way: "hold on, let me find my bill". */
  stalls(terms: Term[], named: Span | undefined): boolean;
  isVerbOfAction(terms: Term[], at: number): boolean;
  /** Whether a word only asks, or says for when. */
  isPlain(term: Term): boolean;
  isAsking(terms: Term[]): boolean;
  isRequesting(terms: Term[]): boolean;
  doubtsIn(naming: Naming): Doubt[];
  explains(naming: Naming): boolean;
  /** Whether the utterance has a choice's words and says something else with them: "start service" for "stop service". */
  mismatches(naming: Naming): boolean;
  /** The reply to a caller who only says what they do not want. */
  refused: string;
}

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
  const lessons = choices.map((choice) => {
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
  return { ...menu, examples: learnExamples(lessons, language) };
}

/** Options with `if` give one state several lists. More than this many are rebuilt as needed. */
const MAX_MENUS_PER_CHOICE = 8;
const menus = new WeakMap<Choice, Menu[]>();

/** Cached by the identity of the choices, which live as long as their plan. */
export function menuOf(choices: Choice[], language: Language): Menu {
  const [first] = choices;
  if (!first) return index([], language);
  const known = menus.get(first) ?? [];
  const found = known.find(
    (menu) =>
      menu.language === language &&
      menu.choices.length === choices.length &&
      menu.choices.every((choice, at) => choice === choices[at]),
  );
  if (found) return found;
  const menu = index(choices, language);
  menus.set(first, [menu, ...known].slice(0, MAX_MENUS_PER_CHOICE));
  return menu;
}
