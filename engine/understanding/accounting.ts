import type { SlotType } from '../plan.js';
import type { Said } from './said.js';
import { isWord, type Span } from './tokens.js';

/** What makes an answer that holds a value something other than that value. */
export type Objection = 'stall' | 'negation' | 'range' | 'choice' | 'bound' | 'condition' | 'question';

/** `plain`: every word is explained. `unexplained`: some word is not, so the value needs a read-back. */
export type Account = 'plain' | 'unexplained' | Objection;

/** The stretches of an answer that a reader has explained. */
export interface Marks {
  value: Span[];
  /** Other values that would have answered the same question. */
  rivals?: Span[];
  /** Values of other slots, or of other kinds. */
  others?: Span[];
}

/**
 * A language's rules, as patterns over an answer's words joined by single spaces. In that line the value reads as
 * `V`, each rival as `R`, and each other value as `O`.
 */
export interface Grammar {
  /** Set phrases whose words mislead ("if that's possible"), and values that were taken back. Removed first, in order. */
  harmless: RegExp[];
  /** Tried in order on what is left. */
  objections: [Objection, RegExp][];
  /** Phrases that carry a value and leave it as it is. Removed in order. */
  carriers: RegExp[];
  /** Words that may be left over wherever they stand. */
  glue: ReadonlySet<string>;
  /** Words that start a value afresh: "no", "sorry", "I mean". */
  correction: RegExp;
  stem(word: string): string;
}

/** With `asks`, the reply is a question, and stands in place of the flow's own. */
export interface Reply {
  reply: string;
  asks?: true;
}

export interface Objected {
  type: SlotType['type'];
  /** The caller's own words for the value and its rivals, in the order said. */
  quoted: string[];
  /** The line that the objection was found in. */
  line: string;
}

export type Replies = Record<Exclude<Objection, 'stall'>, (objected: Objected) => Reply>;

function lineOf(words: string[], { value, rivals = [], others = [] }: Marks): string {
  const marked: (string | undefined)[] = [...words];
  const mark = (spans: Span[], letter: string) => {
    for (const { from, to } of spans) if (to > from) marked.fill(undefined, from, to)[from] = letter;
  };
  mark(others, 'O');
  mark(rivals, 'R');
  mark(value, 'V');
  return marked.filter((word) => word !== undefined).join(' ');
}

const strip = (line: string, patterns: RegExp[]): string =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, '').replace(/ {2,}/g, ' ').trim(), line);

/**
 * Accounts for every word of an answer. `topic` is the words of the question and of the slot's label, which a caller
 * may echo freely.
 */
export function accountFor(said: Said, marks: Marks, topic: string[] = []): { account: Account; line: string } {
  const { harmless, objections, carriers, glue, stem } = said.language.grammar;
  const line = strip(lineOf(said.words, marks), harmless);
  const objection = objections.find(([, pattern]) => pattern.test(line));
  if (objection) return { account: objection[0], line };
  const echoes = new Set(topic.filter((word) => !said.language.common.functionWords.has(word)).map(stem));
  const explained = (word: string) => !isWord(word) || /^[VO]$/.test(word) || glue.has(word) || echoes.has(stem(word));
  return { account: strip(line, carriers).split(' ').every(explained) ? 'plain' : 'unexplained', line };
}
