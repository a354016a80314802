import type { Mentioned } from '../../call/listening.js';
import type { Json } from '../../json.js';
import type { Objection, Reply } from '../language/findings.js';
import { type Span, search } from '../language/words.js';
import type { Said } from '../said.js';

export interface Setting {
  language: string;
  timezone: string;
  now: number;
  /** The words are known to be about this slot. Otherwise only a value that announces its type is taken. */
  asked: boolean;
  /** Another slot of this type is waiting, so a second value is not a correction. */
  shared: boolean;
  keyed: boolean;
  /** The words of the slot's question, which an answer may echo. */
  question?: string;
  /** What is known already of the asked value: the parts given so far, or all of it at a read-back. */
  held?: Json;
  /** The words of the slot's question and label. */
  topic?: string[];
  mentioned?: Mentioned;
  /** The date that the caller gave before this one. */
  after?: string;
}

export type Reading = {
  /** The words that make the value. All others must be accounted for. */
  span: Span;
  /** Further words that the reader has explained, such as "all lower case". */
  also?: Span[];
  /** The caller may yet go on; the rest says what it comes to if they do not. */
  unfinished?: boolean;
  /** The parts so far of a value that lacks some. Its `reason` then asks for the next. */
  held?: Json;
  /** Some word around it is not accounted for. */
  unexplained?: true;
  /** The answer's other values of this type, from a reader that finds them all at once. */
  rivals?: Reading[];
} & ({ value: Json; unsure?: boolean } | { reason: string } | { objection: Objection; reply?: Reply });

export const spansOf = ({ span, also = [] }: Reading): Span[] => [span, ...also];

/** The likeliest of an answer's readings, with the rest as its rivals. It follows the last self-correction. */
export function meant(said: Said, readings: Reading[], isLikely: (at: number) => boolean): Reading | undefined {
  const cuts = readings.length > 1 ? search(said.words, said.language.grammar.correction) : [];
  const cut = cuts.findLast(({ span }) => readings.some((one) => one.span.from >= span.to))?.span.to ?? 0;
  const stands = ({ span }: Reading) => span.from >= cut;
  const reading = readings.find((one, at) => stands(one) && isLikely(at)) ?? readings.find(stands);
  return reading && { ...reading, rivals: readings.filter((one) => one !== reading) };
}
