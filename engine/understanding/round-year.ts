import type { Listen, Meaning, Utterance } from '../call/listening.js';
import { CERTAIN_CONFIDENCE } from './confidence.js';
import { languageOf } from './language/language.js';
import { wordsOf } from './said.js';

const withoutLastYearDigit = (date: string): string => date.slice(0, 3) + date.slice(4);

/**
 * The reading to ask about, if a past date ends in a year such as 1990 and the recogniser had other readings.
 * "Ninety" may have been "nineteen", or have lost its "one". A reading that has that digit is the likelier.
 */
export function withRoundYear(
  { expect, language }: Listen,
  best: Meaning,
  { text, alternatives = [], confidence = 0 }: Utterance,
  readOthers: () => Meaning[],
): Meaning | undefined {
  if (expect.kind !== 'slot' || alternatives.length === 0 || confidence >= CERTAIN_CONFIDENCE) return undefined;
  const { slot, shape } = expect.asked;
  if (shape.type !== 'date' || shape.range !== 'past') return undefined;
  const dateIn = (meaning: Meaning) => (meaning.kind === 'values' ? String(meaning.values[slot]) : '');
  const date = dateIn(best);
  const spoken = wordsOf(text, languageOf(language)).join('').replace(/\D+$/, '');
  if (date[3] !== '0' || !spoken.endsWith(date.slice(2, 4))) return undefined;
  const completes = (other: string) => other !== date && withoutLastYearDigit(other) === withoutLastYearDigit(date);
  return readOthers().find((other) => completes(dateIn(other))) ?? best;
}
