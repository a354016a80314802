import type { Listen } from '../call/listening.js';
import { DEFAULT_TAG } from '../languages/speaking.js';
import { type Language, languageOf } from '../languages/understanding.js';
import { ALIKE, likeness, soundOf } from './language/sound-alike.js';
import { isWord, matchesOf, only, type Token, type Words } from './language/words.js';

/** What is listened for, at the time that "tomorrow" counts from. */
export type Listening = Listen & { now: number };

export type Said = Words & { language: Language };

function tokenise(text: string, { pieces, expand }: Language): Token[] {
  const tokens: Token[] = [];
  for (const { 0: piece, index: from } of text.matchAll(pieces)) {
    const lower = piece.toLowerCase();
    const plain = /^[ -~]*$/.test(lower) ? lower : lower.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('’', "'");
    for (const word of expand(plain)) if (word) tokens.push({ word, from, to: from + piece.length });
  }
  return tokens;
}

export function saidOf(text: string, language: Language): Said {
  const tokens = language.withNumerals(tokenise(text, language));
  return { text, tokens, words: tokens.map(({ word }) => word), language };
}

/** The words of a text, without its punctuation. */
export const wordsOf = (text: string, language = languageOf(DEFAULT_TAG)): string[] =>
  tokenise(text, language)
    .map(({ word }) => word)
    .filter(isWord);

/** Whether a word of the caller's own stands at a place, and not a mark, a hesitation or an opener. */
export function isSpokenAt({ words, language }: Said, at: number): boolean {
  const word = words[at] ?? '';
  return isWord(word) && !language.common.hesitations.has(word) && !language.dictation.openers.has(word);
}

/** Whether a recogniser is likely to write one phrase when the other was said. */
export function soundsAlike(a: string, b: string): boolean {
  const [one, other] = [wordsOf(a), wordsOf(b)];
  // Shared words tell nothing apart: "new order" and "old order" differ as much as "new" and "old".
  const onlyOne = one.filter((word) => !other.includes(word));
  const onlyOther = other.filter((word) => !one.includes(word));
  if (one.join('') === other.join('')) return one.length > 0;
  return onlyOne.length > 0 && onlyOther.length > 0 && likeness(soundOf(onlyOne), soundOf(onlyOther)) >= ALIKE;
}

/** The utterance cut at each self-correction, in the order said. */
export function attempts(said: Said): Said[] {
  const cuts = matchesOf(said, said.language.grammar.correction);
  const starts = [0, ...cuts.map(({ to }) => to)];
  return starts.map((from, index) => only(said, { from, to: cuts[index]?.from ?? said.words.length }));
}

/** Nobody corrects themselves more often in one breath, and each attempt costs a reading. */
const MAX_ATTEMPTS = 4;

/** The caller's last few attempts at an answer, in the order said. */
export const lastAttempts = (said: Said): Said[] =>
  attempts(said)
    .filter(({ words }) => words.some(isWord))
    .slice(-MAX_ATTEMPTS);

export const isStopWord = ({ language }: Said, word = ''): boolean => language.dictation.stopWords.has(word);
export const isStopWordAt = (said: Said, at: number): boolean => isStopWord(said, said.words[at]);

/** The place of the first word of the caller's own that passes a test, or -1. */
export const firstSpoken = (said: Said, test = (_at: number) => true): number =>
  said.words.findIndex((_word, at) => isSpokenAt(said, at) && test(at));

/** What follows a word, to be read by itself. */
export const saidFrom = ({ text, tokens, language }: Said, at: number): Said =>
  saidOf(text.slice(tokens[at]?.from ?? text.length), language);
