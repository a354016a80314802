import { type Said, saidOf } from './said.js';
import { isWord } from './tokens.js';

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

/** A language's rules for yes and no. Each takes words with numerals and marks. */
export interface AnswerGrammar {
  /** Undefined when the caller is unsure, says both, or talks of something else. */
  read(words: string[], question: Question): Answer | undefined;
  isAnswerWord(word: string): boolean;
  /** Where the words after the answer and its trimmings begin, or -1: "no, that's wrong, it's Dana" leaves "Dana". */
  restFrom(words: string[]): number;
  opensWithNo(words: string[]): boolean;
  introducesName(words: string[]): boolean;
  /** What to bias a recogniser toward. */
  commonest: { yes: string[]; no: string[] };
  /** The reply to an answer with a rider. */
  plainly: string;
}

/** Numerals with only a point or a colon between them are one number, as are digits said one by one. */
const NUMBER = /\b\d\w*(?: (?:[.:] )?\d\w*)*/g;

export function readAnswer({ words, language }: Said, question = ''): Answer | undefined {
  const { stem } = language.menus;
  const asked = saidOf(question, language).words;
  const stems = new Set(asked.map(stem));
  const sentence = asked.slice(asked.slice(0, -1).findLastIndex((word) => /^[.!?]$/.test(word)) + 1);
  // Only a whole number is an echo: "right, seven" does not repeat "7:30".
  const numbers = new Set(asked.join(' ').match(NUMBER));
  const repeatsNumbers = (words.join(' ').match(NUMBER) ?? []).every((number) => numbers.has(number));
  return language.answers.read(words, {
    echoes: (at) => {
      const word = words[at] ?? '';
      return /^\d/.test(word) ? repeatsNumbers : isWord(word) && stems.has(stem(word));
    },
    asks: (word) => sentence.some((one) => stem(one) === stem(word)),
    sentence,
  });
}
