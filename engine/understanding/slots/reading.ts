import type { Mentioned } from '../../call/listening.js';
import type { Json } from '../../json.js';
import type { Objection, Reply } from '../accounting.js';
import type { Said } from '../said.js';
import type { Span } from '../tokens.js';
import type { Day } from './calendar.js';

export type { Said };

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

/** Why a date, a time or an amount cannot be used, as whole sentences for the caller. */
export interface Reasons {
  noSuchDay(day: Day): string;
  noSuchWeekday: string;
  unclearYear: string;
  inFuture: string;
  inPast: string;
  needDay: string;
  needMonthAndYear: string;
  needWholeDate(monthFirst: boolean): string;
  keyTheTime: string;
  tooManyMinutes: string;
  tooManyHours: string;
  noSuchMorningHour(hour: number): string;
  tooLarge: string;
  secondPoint: string;
  onlyPoint: string;
  numberLimits(min?: string, max?: string): string;
  amountLimits(min?: string, max?: string): string;
  tooPrecise(places: number): string;
  otherCurrency(currency: string): string;
}

export const spansOf = ({ span, also = [] }: Reading): Span[] => [span, ...also];

/** The caller's own words. */
export const quote = ({ text, tokens }: Said, { from, to }: Span): string =>
  text.slice(tokens[from]?.from, tokens[to - 1]?.to);

export const whole = (said: Said): Span => ({ from: 0, to: said.words.length });

export function without(said: Said, ...spans: Span[]): Said {
  const words = said.words.map((word, at) => (spans.some(({ from, to }) => at >= from && at < to) ? ';' : word));
  return { ...said, words };
}

export const only = (said: Said, { from, to }: Span): Said =>
  without(said, { from: 0, to: from }, { from: to, to: said.words.length });

/** Matches a pattern against the words joined by single spaces. Anchor it with `\b`. */
export function search(words: string[], pattern: RegExp): { groups: Record<string, string | undefined>; span: Span }[] {
  const line = words.join(' ');
  let [read, spaces] = [0, 0];
  // Matches come in order, so the count carries on from the last.
  const wordsBefore = (offset: number) => {
    for (; read < offset; read++) if (line[read] === ' ') spaces++;
    return spaces;
  };
  // `matchAll` copies its pattern, which costs more than a search that finds nothing.
  if (line.search(pattern) < 0) return [];
  return [...line.matchAll(pattern)].map((match) => ({
    groups: match.groups ?? {},
    span: { from: wordsBefore(match.index), to: wordsBefore(match.index + match[0].length) + 1 },
  }));
}

/** The utterance cut at each self-correction, in the order said. */
export function attempts(said: Said): Said[] {
  const cuts = search(said.words, said.language.grammar.correction).map(({ span }) => span);
  const starts = [0, ...cuts.map(({ to }) => to)];
  return starts.map((from, index) => only(said, { from, to: cuts[index]?.from ?? said.words.length }));
}

/** The likeliest of an answer's readings, with the rest as its rivals. It follows the last self-correction. */
export function meant(
  said: Said,
  readings: Reading[],
  isLikely: (reading: Reading, at: number) => boolean = (reading) => 'value' in reading,
): Reading | undefined {
  const cuts = readings.length > 1 ? search(said.words, said.language.grammar.correction) : [];
  const cut = cuts.findLast(({ span }) => readings.some((one) => one.span.from >= span.to))?.span.to ?? 0;
  const stands = ({ span }: Reading) => span.from >= cut;
  const reading = readings.find((one, at) => stands(one) && isLikely(one, at)) ?? readings.find(stands);
  return reading && { ...reading, rivals: readings.filter((one) => one !== reading) };
}
