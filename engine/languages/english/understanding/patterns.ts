/** One group of alternatives. Each argument may hold several, with `|` between them. */
export const either = (...alternatives: string[]): string => `(?:${alternatives.join('|')})`;

/** One group of alternatives, from words with spaces between them. */
export const anyWord = (words: string): string => either(...words.trim().split(/\s+/));

/** A pattern that finds each of its alternatives, as whole words, in words joined by single spaces. */
export const anyOf = (...alternatives: string[]): RegExp =>
  new RegExp(`(?<![^ ])${either(...alternatives)}(?![^ ])`, 'g');
