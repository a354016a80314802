import { MONTHS } from '../../../time/written-time.js';
import { isYear } from '../../../understanding/slots/date-parts.js';
import { likeness, soundOf } from '../../../understanding/sound-alike.js';
import { monthOf } from './calendar-words.js';
import { FUNCTION_WORDS } from './common-words.js';
import { DIGIT_HOMOPHONES, ORDINALS } from './number-words.js';

/** Low, because the guess is always read back and the other course is to ask for the whole date again. */
const LEAST_LIKENESS = 0.4;
/** These are what they seem beside a month: "early June 1990". */
const MEANT =
  /^(end|start|beginning|middle|mid|early|late|month|week|day|rest|summer|winter|spring|fall|around|born|since|before|after|until|not|last|next|maybe|and|or)$/;
const BEFORE_MONTH = /^(in|on|at|is|was|it|its|be|by|from|about|um|uh|er|so|yes|yeah|okay|no|sorry|birth|date)$/;
const ROMAN = /^(?=..)(?!mm$)(?:mm|mcm)?(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})$/;
const ROMAN_DIGITS = new Map(Object.entries({ i: 1, v: 5, x: 10, l: 50, c: 100, m: 1000 }));

const isDay = (word = ''): boolean => /^\d\d?(th)?$/.test(word);
const isStray = (word = ''): boolean => /^[a-z]+$/.test(word) && !monthOf(word) && !MEANT.test(word);

function fromRoman(word: string): string {
  const values = [...word].map((letter) => ROMAN_DIGITS.get(letter) ?? 0);
  return String(values.reduce((sum, value, at) => sum + (value < (values[at + 1] ?? 0) ? -value : value), 0));
}

/** A phone line cuts off the high sounds that tell f, s, sh and th apart: "fifth" arrives as "this". */
const overPhone = (word: string) => soundOf([word.replace(/(?:th|sh|ch|ph|f|s)+/g, 's')]);

function soundsLike<Meaning>(word: string, names: [string, Meaning][]): Meaning | undefined {
  const heard = overPhone(word);
  const scores = names.map(([name, meaning]) => ({ meaning, score: likeness(heard, overPhone(name)) }));
  const [best] = scores.sort((a, b) => b.score - a.score);
  return best && best.score >= LEAST_LIKENESS ? best.meaning : undefined;
}

const monthLike = (word: string): string | undefined =>
  soundsLike(
    word,
    MONTHS.map((name) => [name.toLowerCase(), name.toLowerCase()]),
  );

function dayLike(word: string): string | undefined {
  const digit = DIGIT_HOMOPHONES.get(word);
  if (digit) return digit === '0' ? undefined : digit;
  const day = BEFORE_MONTH.test(word) ? undefined : soundsLike(word, [...ORDINALS]);
  return day === undefined ? undefined : `${day}th`;
}

/**
 * For a day, a month and a year of which a recogniser has spoiled one word: the words as they were likely said.
 * "Dirtiest of June 1971", "15 Jane 1956", "XIV March 2019", "22nd of March to 2021".
 */
export function mendDate(heard: string[]): string[] {
  const words = heard.map((word) => (ROMAN.test(word) ? fromRoman(word) : word));
  const yearAt = words.findLastIndex((word) => isYear(word));
  if (yearAt < 0) return [...heard];
  const before = (at: number): number =>
    words.slice(0, Math.max(at, 0)).findLastIndex((word) => !/^(of|the|[,-])$/.test(word));
  const mend = (at: number, word: string | undefined) => (word ? words.with(at, word) : words);
  const monthAt = before(yearAt);
  const dayAt = before(monthAt);
  const [month = '', day = '', earlier = ''] = [words[monthAt], words[dayAt], words[before(dayAt)]];
  if (isStray(month) && monthOf(day) && isDay(earlier)) return mend(monthAt, ',');
  if (isStray(month) && isDay(day) && !monthOf(earlier) && !isDay(earlier) && !FUNCTION_WORDS.has(month))
    return mend(monthAt, monthLike(month));
  const named =
    monthOf(month) !== undefined ||
    (/^(\d|1[012])(th)?$/.test(month) && dayAt < monthAt - 1 && words[dayAt + 1] === 'of');
  if (!named || !isStray(day)) return words;
  if (!isDay(earlier)) return mend(dayAt, dayLike(day));
  // After "one" or "twenty" the word may be the day's second digit. Otherwise it is an "of".
  return mend(dayAt, (/^(1|2|20|3|30)$/.test(earlier) && dayLike(day)) || 'of');
}
