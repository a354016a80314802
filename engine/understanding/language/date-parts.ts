import type { Span } from './words.js';

/** A date as it was said, in any language. With no part at all it is today. */
export interface DateParts {
  /** -1 is the last of the month. */
  day?: number;
  month?: number;
  /** Digits, two or four of them if it was heard whole. */
  year?: string;
  /** From 0 for Sunday. Beside a day that is known without it, it is only checked. */
  weekday?: number;
  /** Which such weekday of the month, or -1 for the last. */
  nth?: number;
  easter?: true;
  /** Counted from today, as "tomorrow" is. */
  daysAhead?: number;
  weeksAhead?: number;
  monthsAhead?: number;
  yearsAhead?: number;
  /** "Next" or "last" came before it. */
  way?: 1 | -1;
  /** It is the most recent such weekday: "this past Monday". */
  latest?: true;
  /** How far from that day the date is: "two weeks after", "the Friday before". */
  shift?: { days?: number; months?: number; weekday?: number };
  /** The words say what it counts from: "this Friday", or "the Friday after" a date that was given before. */
  countsFrom?: 'today' | 'earlier';
  /** It was named as a holiday. An `american` one falls on another day in other countries. */
  holiday?: 'common' | 'american';
  /** Something had to be guessed. */
  unsure?: boolean;
  /** Other ways to cut the same digits, for when this one gives no date. */
  otherwise?: DateParts[];
  span: Span;
  also?: Span[];
}

/** A number within a date, at words `[at, end)`. */
export interface Group {
  digits: string;
  ordinal: boolean;
  at: number;
  end: number;
}

export const isYear = (digits = ''): boolean => /^(19|20)\d\d$/.test(digits);
const joined = (groups: Group[]): string => groups.map(({ digits }) => digits).join('');

/** Recognisers split years where speakers pause: "19 84", "1980 4", "2000 and 7". */
export function yearOf(groups: Group[]): string {
  const [first = '', second = '', ...rest] = groups.map(({ digits }) => digits);
  const fillsZeros = first.length === 4 && second && rest.length === 0 && first.endsWith('0'.repeat(second.length));
  return fillsZeros ? first.slice(0, -second.length) + second : first + second + rest.join('');
}

/** The likely year, for one that cannot be right: stray digits before it, a zero too many, "ninety" for "nineteen". */
export function mendYear(year: string, lastGroup = ''): string | undefined {
  if (year.length > 4 && isYear(lastGroup)) return lastGroup;
  if (/^19(0\d\d|\d0\d|\d\d0)$/.test(year)) return year.replace('0', '');
  return /^90\d\d$/.test(year) ? `19${year.slice(2)}` : undefined;
}

/** The lengths of the first number, the second and the year, for each count of digits the likelier first. */
const CUTS = ['120', '210', '220', '212', '122', '222', '114', '214', '124', '224'].map((cut) => [...cut].map(Number));

/**
 * For too many digits that end in a year, the likely day and month. One digit too many is left out, a repeated one
 * first. More are a false start.
 */
function unstuttered(digits: string): string[] {
  if (digits.length < 9 || !isYear(digits.slice(-4))) return [];
  if (digits.length > 9) return [digits.slice(-8, -4), digits.slice(0, 4)];
  const repeats = (at: number) => Number(digits[at] === digits[at + 1]);
  return [4, 1, 2, 3, 0]
    .sort((a, b) => repeats(b) - repeats(a))
    .map((at) => digits.slice(0, at) + digits.slice(at + 1, 5));
}

/** "One two zero three eight four": digits one at a time say nothing of where the day ends. */
const isSpelledOut = (groups: Group[]): boolean =>
  groups.length > 3 && groups.every(({ digits, ordinal }) => !ordinal && Number(digits) < 10);

/** Every way to cut numbers into a day, a month and a year, the most natural first. */
export function cutIntoDates(groups: Group[], dayFirst: boolean): DateParts[] {
  const [first, last] = [groups[0], groups.at(-1)];
  if (!first || !last) return [];
  const span = { from: first.at, to: last.end };
  const dated = (a: string, b: string, year: string, unsure: boolean): DateParts[] => {
    const [day, month] = dayFirst ? [Number(a), Number(b)] : [Number(b), Number(a)];
    const common = { ...(year && { year }), span };
    return [
      { day, month, unsure, ...common },
      { day: month, month: day, unsure: true, ...common },
    ];
  };

  const [a = '', b = '', c = ''] = groups.map(({ digits }) => digits);
  if (groups.length === 3 && isYear(a) && b.length <= 2 && c.length <= 2 && Number(b) <= 12)
    return [{ year: a, month: Number(b), day: Number(c), span }];
  if (groups.length === 1 && first.ordinal) return [{ day: Number(a), span }];
  const year = yearOf(groups.slice(2));
  if (b && a.length <= 2 && b.length <= 2 && [0, 2, 4].includes(year.length) && !isSpelledOut(groups))
    return dated(a, b, year, false);
  // "The 5th, 2014" lacks a part, and cutting its year in two would invent one.
  if (groups.length === 2 && first.ordinal && isYear(b)) return [{ year: b, span }];

  const splitYear = groups.length > 2 && groups.at(-2)?.digits.length === 4 && last.digits.length === 1;
  const mended = groups.length > 1 ? mendYear(last.digits) : undefined;
  const tail = splitYear ? yearOf(groups.slice(-2)) : (mended ?? last.digits);
  const digits = joined(groups.slice(0, splitYear ? -2 : -1)) + tail;
  const wholeYear = groups.length > 1 && isYear(tail);
  const guessed = digits.length % 2 === 1 || mended !== undefined;
  const readings = CUTS.flatMap(([one = 0, two = 0, size = 0]) => {
    if (one + two + size !== digits.length || (size === 4 ? !isYear(digits.slice(-4)) : wholeYear)) return [];
    return [dated(digits.slice(0, one), digits.slice(one, one + two), digits.slice(one + two), guessed || one === 1)];
  });
  const iso = /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(digits);
  return [
    ...readings.flatMap((pair) => pair.slice(0, 1)),
    ...readings.flatMap((pair) => pair.slice(1)),
    ...unstuttered(digits).flatMap((head) =>
      dated(head.slice(0, 2), head.slice(2), digits.slice(-4), true).slice(0, 1),
    ),
    ...(iso ? [{ year: iso[1], month: Number(iso[2]), day: Number(iso[3]), unsure: true, span }] : []),
  ];
}
