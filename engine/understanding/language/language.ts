import { english } from '../../languages/english/understanding/index.js';
import type { Grammar, Replies } from '../accounting.js';
import type { AnswerGrammar } from '../answer.js';
import type { MenuGrammar } from '../menu.js';
import type { Said } from '../said.js';
import type { DateParts } from '../slots/date-parts.js';
import type { Quantity } from '../slots/number.js';
import type { Reasons } from '../slots/reading.js';
import type { Clock } from '../slots/time.js';
import type { Token } from '../tokens.js';
import type { UrgentGrammar } from '../urgent.js';
import type { WhenGrammar } from '../when.js';
import type { Dictation } from './dictation.js';

/** Every word, grammar rule and reply of one language. Nothing else in this folder's parent knows any. */
export interface Language {
  /** Finds each word, number and mark of a text. */
  pieces: RegExp;
  /** The words that one piece stands for, such as both halves of a contraction. */
  expand(piece: string): string[];
  /** Number words become numerals, and ordinals numerals with `th`. */
  withNumerals(tokens: Token[]): Token[];
  /** What recognisers write for a digit said alone. */
  digitHomophones: ReadonlyMap<string, string>;
  common: CommonWords;
  /** The caller is on the line and has not answered. Takes words with numerals and no marks. */
  isCheckIn(words: string[]): boolean;
  dictation: Dictation;
  /** The caller declines to give an optional value. Takes the same. */
  isSkip(words: string[]): boolean;
  grammar: Grammar;
  replies: Replies;
  reasons: Reasons;
  /** Every date, time of day or number in an answer, in the order said. Bare numbers are a date only if `asked`. */
  findDates(said: Said, how: { asked: boolean; monthFirst: boolean }): DateParts[];
  findTimes(said: Said): Clock[];
  /** With `apart`, the numbers of "two adults and three children" are not added up. */
  findQuantities(said: Said, how?: { apart: boolean }): Quantity[];
  /** The unit of time that a question asks for, in minutes. `any` for "how long?". */
  unitAsked(topic: string[]): number | 'any' | undefined;
  /** Whether a count of people, called by `noun`, answers a question. */
  wantsHeads(noun: string, topic: string[]): 'yes' | 'perhaps' | 'no';
  /** Whether an amount of money can answer a question. */
  asksAmount(topic: string[]): boolean;
  urgent: UrgentGrammar;
  menus: MenuGrammar;
  answers: AnswerGrammar;
  when: WhenGrammar;
}

export interface CommonWords {
  hesitations: ReadonlySet<string>;
  articles: ReadonlySet<string>;
  functionWords: ReadonlySet<string>;
  courtesies: ReadonlySet<string>;
  /** Whether a word says nothing about which option is wanted. */
  isFiller(word: string): boolean;
}

export const DEFAULT_LANGUAGE: Language = english;

const PACKS = new Map([['en', english]]);

/** The pack for a flow's `language`, such as `en-GB`. */
export const languageOf = (tag: string): Language =>
  PACKS.get(tag.replace(/-.*/, '').toLowerCase()) ?? DEFAULT_LANGUAGE;
