/** A word, a number or a punctuation mark, in lower case and without accents. */
export interface Token {
  word: string;
  /** Where it stands in the caller's text. Both halves of a contraction share a place. */
  from: number;
  to: number;
}

/** Tokens `[from, to)` of an utterance. */
export interface Span {
  from: number;
  to: number;
}

const BREAKS = new Set([',', '.', ';', '!', '?', '—', '–']);

export const isWord = (word: string): boolean => /^[\p{L}\d]/u.test(word);
export const isBreak = (word: string): boolean => BREAKS.has(word);

/** A set of words, written with spaces between them. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

export const within = (at: number, spans: Span[]): boolean => spans.some(({ from, to }) => from <= at && at < to);
