import { DIGIT_HOMOPHONES, isNumeral } from '../language/english/number-words.js';
import type { Span } from '../tokens.js';
import { attempts, type Reading, type Said, type Setting } from './reading.js';

export interface DigitRun {
  digits: string;
  span: Span;
}

const REPEATS = new Map(Object.entries({ double: 2, triple: 3, treble: 3, quadruple: 4 }));
const SEPARATOR = /^([,./:–-]|dash|hyphen|um|uh|er|erm|and|then)$/;

const isZero = (word: string | undefined): boolean => word === 'oh' || word === 'o';

/** "For" and "to" are digits only among digits; "oh" is one beside any digit, unless a comma makes it a sigh. */
function digitsAt(words: string[], at: number, inRun: boolean): string | undefined {
  const word = words[at] ?? '';
  if (isNumeral(word)) return word;
  const digit = DIGIT_HOMOPHONES.get(word);
  const next = words[at + 1];
  const digitFollows = isNumeral(next) || isZero(next) || REPEATS.has(next ?? '');
  if (isZero(word)) return inRun || digitFollows ? digit : undefined;
  const last = next === undefined || next === '.';
  return inRun && (digitFollows || last) ? digit : undefined;
}

/** Each stretch of dictated digits: "two oh two, double five" is 20255. */
export function digitRuns({ words }: Said): DigitRun[] {
  const runs: DigitRun[] = [];
  let run: DigitRun | undefined;
  for (let at = 0; at < words.length; at++) {
    const from = at;
    const times = REPEATS.get(words[at] ?? '');
    const digits = times ? digitsAt(words, ++at, true) : digitsAt(words, at, run !== undefined);
    if (digits === undefined) {
      if (!SEPARATOR.test(words[at] ?? '')) run = undefined;
      continue;
    }
    if (!run) {
      run = { digits: '', span: { from, to: at } };
      runs.push(run);
    }
    run.digits += digits.charAt(0).repeat(times ?? 1) + digits.slice(1);
    run.span.to = at + 1;
  }
  return runs;
}

const UNITS = /^(moment|second|sec|minute|more|question|thing)s?$/;

/** The run that `fits`, from the caller's last attempt; failing that, all that they dictated in it. */
export function dictated(said: Said, setting: Setting, fits: (digits: string) => boolean): DigitRun | undefined {
  const runs = attempts(said)
    .map((attempt) => digitRuns(attempt).filter(({ span }) => !UNITS.test(said.words[span.to] ?? '')))
    .findLast((found) => found.length > 0);
  const [first, last] = [runs?.[0], runs?.at(-1)];
  if (!runs || !first || !last) return undefined;
  const joined = {
    digits: runs.map(({ digits }) => digits).join(''),
    span: { from: first.span.from, to: last.span.to },
  };
  if (setting.asked && !setting.shared && fits(joined.digits)) return joined;
  return runs.find(({ digits }) => fits(digits)) ?? (setting.asked ? joined : undefined);
}

const count = (digits: number): string => `${digits} ${digits === 1 ? 'digit' : 'digits'}`;

export function readDigits(
  said: Said,
  shape: { minLength: number; maxLength: number },
  setting: Setting,
): Reading | undefined {
  const { minLength, maxLength } = shape;
  // A short run that nobody asked for could be anything.
  if (!setting.asked && minLength < 4) return undefined;
  const fits = (digits: string) => digits.length >= minLength && digits.length <= maxLength;
  const run = dictated(said, setting, fits);
  if (!run) return undefined;
  const { digits, span } = run;
  const unfinished = digits.length < maxLength;
  if (fits(digits)) return { value: digits, span, unfinished };
  const bound = digits.length < minLength ? `at least ${minLength}` : `at most ${maxLength}`;
  return {
    reason: `That was ${count(digits.length)}, and I need ${minLength === maxLength ? minLength : bound}.`,
    span,
    unfinished,
  };
}
