import { doubleMetaphone } from 'double-metaphone';
import { distance } from 'fastest-levenshtein';

/** A phrase with its word breaks removed, since recognisers misplace them ("net work"). */
export interface Sound {
  letters: string;
  codes: string[];
}

/** At or above this, two phrases are taken for each other on a phone line. */
export const ALIKE = 0.7;

export function soundOf(words: string[]): Sound {
  const letters = words.join('');
  // Metaphone drops digits and other scripts, which would make "room 1" and "room 2" the same.
  return { letters, codes: /^[a-z]+$/.test(letters) ? [...new Set(doubleMetaphone(letters))] : [] };
}

export const closeness = (a: string, b: string): number => 1 - distance(a, b) / Math.max(a.length, b.length, 1);

/** From 0 to 1. Metaphone ignores vowels, so the spelling has a say too. */
export function likeness(a: Sound, b: Sound): number {
  if (a.letters === b.letters) return 1;
  let consonants = 0;
  for (const one of a.codes) for (const other of b.codes) consonants = Math.max(consonants, closeness(one, other));
  return 0.55 * consonants + 0.45 * closeness(a.letters, b.letters);
}
