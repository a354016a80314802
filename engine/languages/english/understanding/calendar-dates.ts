import type { DateParts, Group } from '../../../understanding/language/date-parts.js';
import { cutIntoDates, isYear, mendYear, yearOf } from '../../../understanding/language/date-parts.js';
import { likeness, soundOf } from '../../../understanding/language/sound-alike.js';
import { isWord } from '../../../understanding/language/words.js';
import { DIGIT_HOMOPHONES, ORDINALS } from './numbers.js';
import { FUNCTION_WORDS, MONTH_NAMES, monthOf } from './words.js';

const LINKS = /^([,./:-]|of|the|in|year|slash|dash|dot|stroke|th|um|uh|er)$/;
/** British speakers' "oh", as recognisers write it. */
const LIKE_OH = /^(or|ol|old|owe|all)$/;

/** The digit that a word stands for in the middle of a date, if it does. */
function soundedDigit(words: string[], at: number, last: Group | undefined, homophones: boolean): string | undefined {
  const [word = '', next = ''] = words.slice(at, at + 2);
  if (/^(oh|o)$/.test(word)) return '0';
  // "1950 for" ends in a four.
  if (at === words.length - 1 && /^(19|20)\d0$/.test(last?.digits ?? ''))
    return DIGIT_HOMOPHONES.get(word === 'or' ? 'four' : word);
  if (homophones && last && LIKE_OH.test(word) && /^\dth$/.test(next) && isYear(words[at + 2])) return '0';
  // "The 15th to the 20th" and "3/4 or 3/5" are two dates.
  if (!homophones || !last || /^(the|\d+th)$/.test(next) || isYear(last.digits) || words[at + 2] === '/')
    return undefined;
  return LIKE_OH.test(word) ? (/^\d$/.test(next) ? '0' : undefined) : DIGIT_HOMOPHONES.get(word);
}

/** The numbers that follow `from` with nothing but linking words between. "Oh five" is one group. */
function groupsFrom(words: string[], from: number, homophones: boolean): Group[] {
  const groups: Group[] = [];
  for (let at = from; at < words.length; at++) {
    const word = words[at] ?? '';
    const last = groups.at(-1);
    const digits = /^(\d+)(th)?$/.exec(word)?.[1] ?? soundedDigit(words, at, last, homophones);
    if (digits === undefined) {
      if (LINKS.test(word) || (word === 'and' && (last?.digits.endsWith('00') || isYear(words[at + 1])))) continue;
      break;
    }
    const ordinal = word.endsWith('th');
    if (last?.digits === '0' && digits.length === 1)
      Object.assign(last, { digits: `0${digits}`, ordinal, end: at + 1 });
    else groups.push({ digits, ordinal, at, end: at + 1 });
  }
  return groups;
}

function dayBefore(words: string[], monthAt: number): Group | undefined {
  let at = monthAt - 1;
  while (/^(of|the|th|day|[,./-])$/.test(words[at] ?? '')) at--;
  const digits = /^(\d\d?)(th)?$/.exec(words[at] ?? '')?.[1];
  if (digits === undefined) return undefined;
  // "20 7th" and "2 7" are one day, split by the recogniser.
  const tens = digits.length === 1 ? /^([123])0?$/.exec(words[at - 1] ?? '')?.[1] : undefined;
  const joined = tens && words[at - 1] !== '10' && Number(tens + digits) <= 31 ? tens : '';
  const ordinal = words[at]?.endsWith('th') === true;
  return { digits: joined + digits, ordinal, at: joined ? at - 1 : at, end: at + 1 };
}

/** Whether the one short number after a day is something else than its year: "March 5th, 2 people", "June 15-20". */
function isNoYear(words: string[], { digits, ordinal, at, end }: Group): boolean {
  const next = words[end] ?? '';
  const counted = /^(?!please|thank|and|at|is|was)[a-z]/.test(next) || next === ':';
  const range = words[at - 1] === '-' && words[at - 3] !== '-';
  return digits.length === 1 || (digits.length === 2 && (counted || range || (ordinal && Number(digits) <= 31)));
}

function aroundMonth(words: string[], monthAt: number, month: number): DateParts {
  const before = dayBefore(words, monthAt);
  let after = groupsFrom(words, monthAt + 1, false);
  const next = after.at(-1);
  // In "March 3rd, 5th of April" the last number belongs to the next month.
  const nextMonth = next && monthOf(words[words[next.end] === 'of' ? next.end + 1 : next.end]);
  if (nextMonth && after.length > 1 && next.digits.length <= 2) after.pop();
  const [first] = after;
  // Between two ordinals, a month's name is a misheard "of the".
  if (before?.ordinal && first?.ordinal && after[1]?.digits.length === 4 && Number(first.digits) <= 12) {
    const span = { from: before.at, to: after[1].end };
    return { day: Number(before.digits), month: Number(first.digits), year: after[1].digits, unsure: true, span };
  }
  // In "for 2, March 5th" the ordinal is the day.
  const counted = words[(before?.at ?? 0) - 1] === 'for' && words[monthAt - 1] === ',';
  const dayFollows = first && first.digits.length <= 2 && (!before || (!before.ordinal && (first.ordinal || counted)));
  let day = dayFollows ? first.digits : before?.digits;
  let from = dayFollows || !before ? monthAt : before.at;
  if (dayFollows) after = after.slice(1);
  if (after[0] && after.length === 1 && isNoYear(words, after[0])) after = [];
  let year = yearOf(after);
  if (day === undefined && year.length > 4) [day, year] = [year.slice(0, -4), year.slice(-4)];
  const mended = mendYear(year, after.at(-1)?.digits);
  year = mended ?? year;
  const leadAt = /^[,/-]$/.test(words[from - 1] ?? '') ? from - 2 : from - 1;
  if (!year && isYear(words[leadAt])) [year, from] = [words[leadAt] ?? '', leadAt];
  const to = after.at(-1)?.end ?? (dayFollows ? first.end : monthAt + 1);
  return {
    month,
    ...(day && { day: Number(day) }),
    ...(year && { year }),
    // "June nineteen eighty-four" may have no day in it.
    unsure: mended !== undefined || (dayFollows && !first.ordinal && year.length === 2 && isYear(day + year)),
    span: { from, to },
  };
}

/** Each date that names its month, in the order said. */
export function namedDates(words: string[]): DateParts[] {
  const found: DateParts[] = [];
  let rest = words;
  for (const [at, word] of words.entries()) {
    const month = monthOf(word);
    if (!month || (word === 'may' && /^(i|we|be|work|come|not|have)$/.test(words[at + 1] ?? ''))) continue;
    const parts = aroundMonth(rest, at, month);
    // "May" is a verb too, and Jan a name.
    const bare = parts.day === undefined && !parts.year;
    if (bare && word.length === 3 && words.filter(isWord).length > 1 && words[at - 1] !== 'in') continue;
    found.push(parts);
    rest = rest.map((other, index) => (index < parts.span.to ? ';' : other));
  }
  return found;
}

/** The longest run of numbers, as a date. */
export function numericDate(words: string[], monthFirst: boolean): DateParts | undefined {
  const size = (run: Group[]) => run.reduce((sum, { digits }) => sum + digits.length, 0);
  let run: Group[] = [];
  for (let at = 0; at < words.length; at++) {
    const one = /^(\d|oh$|o$)/.test(words[at] ?? '') ? groupsFrom(words, at, true) : [];
    if (size(one) > size(run)) run = one;
    at = (one.at(-1)?.end ?? at + 1) - 1;
  }
  const [first, second] = run;
  const ofMonth = first?.ordinal === true && words[first.end] === 'of';
  // "The 3rd, the 5th" is two days.
  const groups = first?.ordinal && second?.ordinal && run.length === 2 && !ofMonth ? [first] : run;
  const [date, ...otherwise] = cutIntoDates(groups, !monthFirst || ofMonth);
  if (!date) return undefined;
  const guessed = words
    .slice(date.span.from, date.span.to)
    .some((word) => LIKE_OH.test(word) || (DIGIT_HOMOPHONES.has(word) && !/^oh?$/.test(word)));
  // "The second one" and a bare "first" are seldom dates.
  const bare = !second && Number(first?.digits) <= 2 && words[date.span.from - 1] !== 'the';
  const pronoun = first?.ordinal && (bare || (run.length === 2 && second?.ordinal === false && !ofMonth));
  return { ...date, unsure: date.unsure || guessed || pronoun, otherwise };
}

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

const MONTH_SOUNDS = MONTH_NAMES.map((name): [string, string] => [name, name]);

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
    return mend(monthAt, soundsLike(month, MONTH_SOUNDS));
  const named =
    monthOf(month) !== undefined ||
    (/^(\d|1[012])(th)?$/.test(month) && dayAt < monthAt - 1 && words[dayAt + 1] === 'of');
  if (!named || !isStray(day)) return words;
  if (!isDay(earlier)) return mend(dayAt, dayLike(day));
  // After "one" or "twenty" the word may be the day's second digit. Otherwise it is an "of".
  return mend(dayAt, (/^(1|2|20|3|30)$/.test(earlier) && dayLike(day)) || 'of');
}
