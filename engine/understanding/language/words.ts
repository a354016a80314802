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

/** An utterance, with number words as numerals. Words that another slot has taken read as `;`. */
export interface Words {
  text: string;
  tokens: Token[];
  words: string[];
}

export type Groups = Record<string, string | undefined>;

const BREAKS = new Set([',', '.', ';', '!', '?', '—', '–']);

export const isWord = (word: string): boolean => /^[\p{L}\d]/u.test(word);
export const isBreak = (word: string): boolean => BREAKS.has(word);

/** A set of words, written with spaces between them. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** A table of words, written as `form|form: meaning` with commas between. */
export const wordMap = (entries: string): ReadonlyMap<string, string> =>
  new Map(
    entries
      .split(/,\s+/)
      .map((entry) => entry.trim().split(': '))
      .flatMap(([forms = '', meaning = '']) => forms.split('|').map((form) => [form, meaning])),
  );

export const within = (at: number, spans: Span[]): boolean => spans.some(({ from, to }) => from <= at && at < to);

export const isLetter = (word: string | undefined): boolean => /^[a-z]$/.test(word ?? '');

/** A word as the recogniser wrote it. Empty if another reader has taken it. */
export const asWritten = ({ text, tokens, words }: Words, at: number): string =>
  words[at] === undefined || words[at] === ';' ? '' : text.slice(tokens[at]?.from, tokens[at]?.to);

/** Whether a word follows the one before it with no space between. */
export const isAttached = ({ tokens }: Words, at: number): boolean =>
  tokens[at] !== undefined && tokens[at].from === tokens[at - 1]?.to;

/** The caller's own words. */
export const quote = ({ text, tokens }: Words, { from, to }: Span): string =>
  text.slice(tokens[from]?.from, tokens[to - 1]?.to);

export const whole = (said: Words): Span => ({ from: 0, to: said.words.length });

export const without = <T extends Words>(said: T, ...spans: Span[]): T => ({
  ...said,
  words: said.words.map((word, at) => (within(at, spans) ? ';' : word)),
});

export const only = <T extends Words>(said: T, { from, to }: Span): T =>
  without(said, { from: 0, to: from }, { from: to, to: said.words.length });

/** Matches a pattern against the words joined by single spaces. Anchor it with `\b`. */
export function search(words: string[], pattern: RegExp): { groups: Groups; span: Span }[] {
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

export const matchesOf = ({ words }: Words, pattern: RegExp): Span[] => search(words, pattern).map(({ span }) => span);

export const spanOf = (run: Span[]): Span => ({ from: run[0]?.from ?? 0, to: run.at(-1)?.to ?? 0 });

export const cover = (a: Span, b: Span): Span => ({ from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) });

export const overlap = (a: Span, b: Span): boolean => a.from < b.to && b.from < a.to;

export const isNumeral = (word: string | undefined): boolean => /^\d+$/.test(word ?? '');

/** The words without their marks, joined by single spaces. */
export const spokenLine = ({ words }: Words): string => words.filter(isWord).join(' ');

export const phraseAt = (words: string[], { from, to }: Span): string => words.slice(from, to).join(' ');

export const spansIn = (found: { span: Span }[]): Span[] => found.map(({ span }) => span);
