import { END, type Prefix, textOf } from './moonshine.js';

/** Digits read out with commas take about ten tokens a second, and words under half of that. */
const TOKENS_PER_SECOND = 10;
const SPARE_TOKENS = 5;

/** The model learned from old books. */
const OLD_SPELLING = /\b(to-(day|morrow|night)|good-bye?)\b/gi;

export interface Dictation {
  text: string;
  tokens: number[];
  /** Of exactly these tokens and no more. */
  chance: number;
  /** The mean chance of a word's token, which does not fall with length. */
  confidence: number;
}

/** The likeliest token at each step. */
export async function dictate(start: Prefix, seconds: number): Promise<Dictation> {
  const limit = SPARE_TOKENS + seconds * TOKENS_PER_SECOND;
  const wordScores: number[] = [];
  let prefix = start;
  while (prefix.best !== END && prefix.tokens.length < limit) {
    if (/[\p{L}\d]/u.test(textOf([prefix.best]))) wordScores.push(prefix.scoreWith(prefix.best) - prefix.score);
    prefix = await prefix.extend(prefix.best);
  }
  if (wordScores.length === 0) return { text: '', tokens: [], chance: 0, confidence: 0 };
  // A model that never ends is stuck repeating itself, and is sure of every repeat.
  const looping = prefix.best !== END;
  const mean = wordScores.reduce((sum, score) => sum + score) / wordScores.length;
  return {
    text: textOf(prefix.tokens).replace(OLD_SPELLING, (word) => word.replace('-', '')),
    tokens: prefix.tokens,
    chance: Math.exp(prefix.scoreWith(END)),
    confidence: looping ? 0 : Math.exp(mean),
  };
}
