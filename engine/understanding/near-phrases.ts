import type { Choice, Menu, Term } from './menu.js';
import { ALIKE, likeness, type Sound, soundOf } from './sound-alike.js';
import type { Span } from './tokens.js';

export interface Near extends Span {
  choice: Choice;
  score: number;
}

/** Recognisers split one word into two or three ("net work"). */
const MAX_WINDOW_WORDS = 4;
/** Shorter pieces occur inside too many words. */
const LEAST_PIECE_LETTERS = 4;
/** Shorter words that differ in one letter are different words: "bill", "bell". */
const LEAST_SURE_LETTERS = 6;
/** Same consonants and at most about one letter in three changed. */
export const SAME_SOUND = 0.85;

function compare(heard: Sound, phrase: Sound): number {
  const [short, long] = [heard.letters, phrase.letters];
  if (short === long) return 1;
  // The start of a word is often clipped by a barge-in: "work" for "network".
  const piece =
    short.length >= LEAST_PIECE_LETTERS &&
    short.length * 2 >= long.length &&
    (long.endsWith(short) || long.startsWith(short));
  if (Math.abs(short.length - long.length) > 3) return piece ? ALIKE : 0;
  // A wrong vowel in a short word ("nose" for "news") changes most of its letters.
  const sameConsonants = heard.codes[0] === phrase.codes[0] && short[0] === long[0] && short.length === long.length;
  const score = Math.max(likeness(heard, phrase), piece || sameConsonants ? ALIKE : 0);
  return long.length < LEAST_SURE_LETTERS ? Math.min(score, SAME_SOUND - 0.01) : score;
}

/** For each choice, the stretch of the utterance that sounds most like one of its phrases. Best first. */
export function findNearPhrases(terms: Term[], menu: Menu): Near[] {
  const best = new Map<Choice, Near>();
  for (let from = 0; from < terms.length; from++) {
    for (let to = from + 1; to <= Math.min(terms.length, from + MAX_WINDOW_WORDS); to++) {
      const window = terms.slice(from, to);
      if (window.every(({ filler }) => filler) || (terms.length > 2 && window[0]?.filler && window.at(-1)?.filler))
        continue;
      const heard = soundOf(window.map(({ word }) => word));
      if (heard.codes.length === 0 || heard.letters.length < 3) continue;
      for (const { choice, sound } of menu.phrases) {
        const score = compare(heard, sound);
        if (score >= ALIKE && score > (best.get(choice)?.score ?? 0)) best.set(choice, { choice, score, from, to });
      }
    }
  }
  return [...best.values()].sort((a, b) => b.score - a.score);
}
