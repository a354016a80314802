import type { Mentioned } from '../../call/listening.js';
import type { SlotType } from '../../plan/plan.js';
import type { Span } from './words.js';

// What a language pack finds in an utterance, and is asked about one.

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

/** A way of speaking of a choice without asking for it. An `inquiry` asks what it is, costs or leads to. */
export type Doubt = 'inquiry' | 'question' | 'condition' | 'tentative' | 'negation' | 'past' | 'reported';

/** An utterance that points to one choice. */
export interface Naming {
  terms: Term[];
  /** The words that name the choice, or else the one that most suggests it. */
  focus: Span;
  kind: 'option' | 'interrupt' | 'value';
  /** The choice's name, which says best whether it is something to be done. */
  name: string;
  /** The author's words for those in focus. Absent where only the examples point to the choice. */
  written?: string[];
  /** Whether the choice's own phrases, or the question, have this word. */
  isKnown(term: Term): boolean;
  /** The choice's names, aliases and examples, and whether the examples are enough to judge a sentence by. */
  phrases: Term[][];
  taught: boolean;
  /** Stems of the question's words, which a caller may echo. */
  echoes?: ReadonlySet<string>;
}

/**
 * `plain`: every word is accounted for. `unexplained`: some word is not, or the answer rests on a hint.
 * `qualified`: it comes with a limit, a condition or a question, and so is no answer yet.
 */
export type Answer =
  { yes: boolean; account: 'plain' | 'unexplained' | 'qualified' } | { yes?: never; account: 'stall' };

/** How an answer stands to the words of its question. */
export interface Question {
  /** Whether the answer's word at this place repeats something that was said to the caller. */
  echoes(at: number): boolean;
  /** Whether the word is in the last sentence, which does the asking. */
  asks(word: string): boolean;
  /** The words of that sentence. */
  sentence: string[];
}

/** What makes an answer that holds a value something other than that value. */
export type Objection = 'stall' | 'negation' | 'range' | 'choice' | 'bound' | 'condition' | 'question';

/**
 * A pattern over an answer's words joined by single spaces. In that line the value reads as `V`, each rival as `R`,
 * and each other value as `O`.
 */
export interface Rule {
  pattern: RegExp;
  /** The types of slot that it holds for. Default: all. */
  types?: SlotType['type'][];
  /** The questions that it holds for, judged by their words and their slot's label. Default: all. */
  when?(topic: string[]): boolean;
}

/** With `asks`, the reply is a question, and stands in place of the flow's own. */
export interface Reply {
  reply: string;
  asks?: true;
  mentioned?: Mentioned;
}

interface Objected {
  type: SlotType['type'];
  /** The caller's own words for the value and its rivals, in the order said. */
  quoted: string[];
}

export type Replies = Record<Exclude<Objection, 'stall'>, (objected: Objected) => Reply>;

/** A number as it was said, in any language. */
export interface Quantity {
  value: number;
  span: Span;
  unsure?: boolean;
  /** What it comes to as a price, if it was said in two parts: "twelve fifty". */
  split?: number;
  /** It was said as an amount of money, in one of `currencies` if it named any. */
  money?: boolean;
  currencies?: string[];
  /** It is a length of time, and this is its unit in minutes. */
  minutes?: number;
  /** It counts people, and this is what it calls them. */
  heads?: string;
  /** It announces itself as a count, as "for four" and "four boxes" do. */
  counts?: boolean;
}

/** A time of day as it was said, in any language. */
export interface Clock {
  /** Absent for a time that counts from now. */
  hour?: number;
  minute: number;
  /** Minutes to add once the half of the day is known, so that "quarter to twelve" works. */
  shift: number;
  /** The hour is on the 24-hour clock. */
  exact: boolean;
  half?: 'am' | 'pm';
  /** The zone that the caller named. */
  zone?: string;
  /** The words themselves say that this is a time of day. */
  announced: boolean;
  /** The words rather suggest a count, as in "for six". */
  counted?: boolean;
  unsure?: boolean;
  span: Span;
  also?: Span[];
}

export type Bound = 'after' | 'from' | 'before' | 'until' | 'around';

/** One thing said about a day or a time. */
export type Limit = {
  /** How to say it back. */
  words: string;
  bound?: Bound;
  /** A number by itself, which may be a key or a place as well. */
  bare?: boolean;
  /** People differ on what it means: "next Tuesday". */
  rough?: boolean;
} & (
  | /** Sunday is 0. */ { of: 'weekday'; days: number[] }
  | { of: 'date'; month?: number; day?: number }
  | /** Counted from today. */ { of: 'days'; within: [number, number] }
  | /** Minutes after midnight, the likelier half of the day first. */ {
      of: 'time';
      times: number[];
      announced: boolean;
    }
  | { of: 'part'; within: [number, number] }
);

export const isTime = ({ of }: Limit): boolean => of === 'time' || of === 'part';

/** What an utterance, or an item's label, says about when. */
export interface TimeRequest {
  /** An item must meet every limit of one group of these, and of no group of `refused`. */
  wanted: Limit[][];
  refused: Limit[][];
  /** Beyond the items just offered. With `ofDay`, by the clock alone. */
  shift?: 'later' | 'earlier';
  ofDay?: boolean;
  end?: 'first' | 'last';
  /** The caller asks what there is, and has chosen nothing. */
  browses: boolean;
  /** The telling words that say nothing about when. */
  rest: string[];
}

export interface Day {
  year: number;
  month: number;
  day: number;
}

/** `weekday` counts from 0 for Sunday, and may lie outside the week. */
export const sinceMonday = (weekday: number): number => (((weekday + 6) % 7) + 7) % 7;
