import { DIGIT_HOMOPHONES, isNumeral, ORDINALS } from '../language/english/number-words.js';
import { likeness, soundOf } from '../sound-alike.js';
import { isWord, type Span } from '../tokens.js';
import { monthOf } from './calendar.js';
import type { Said } from './reading.js';

/** A date as it was said. The year is digits, two or four of them if it was heard whole. */
export interface DateParts {
  day?: number;
  month?: number;
  year?: string;
  /** Something had to be guessed. */
  unsure?: boolean;
  span: Span;
}

interface Group {
  digits: string;
  ordinal: boolean;
  at: number;
  end: number;
}

const DAY_SOUNDS = [...ORDINALS].map(([word, day]) => [day, soundOf([word])] as const);
/** Low, because the guess is always read back and the other course is to ask for the whole date again. */
const LEAST_DAY_LIKENESS = 0.4;

const LINKS = /^([,./:-]|of|the|in|and|year|slash|dash|dot|th|um|uh|er)$/;

/** The numbers that follow `from` with nothing but linking words between. "Oh five" is one group. */
function groupsFrom(words: string[], from: number, homophones: boolean): Group[] {
  const groups: Group[] = [];
  for (let at = from; at < words.length; at++) {
    const word = words[at] ?? '';
    const last = groups.at(-1);
    // "1950 for" ends in a four, and British speakers' "oh" is written "or".
    const endsYear = at === words.length - 1 && /^(19|20)\d0$/.test(last?.digits ?? '');
    const like = /^(oh|o)$/.test(word) || endsYear || (homophones && last);
    const sounded = like ? DIGIT_HOMOPHONES.get(word === 'or' && !endsYear ? 'oh' : word) : undefined;
    const digits = /^(\d+)(th)?$/.exec(word)?.[1] ?? sounded;
    if (digits === undefined) {
      if (LINKS.test(word)) continue;
      break;
    }
    const ordinal = word.endsWith('th');
    if (last?.digits === '0' && digits.length === 1)
      Object.assign(last, { digits: `0${digits}`, ordinal, end: at + 1 });
    else groups.push({ digits, ordinal, at, end: at + 1 });
  }
  return groups;
}

/** Recognisers split years where speakers pause: "19 84", "1980 4", "2000 and 7". */
function yearOf(groups: Group[]): string {
  const [first = '', second = '', ...rest] = groups.map(({ digits }) => digits);
  const fillsZeros = first.length === 4 && second && rest.length === 0 && first.endsWith('0'.repeat(second.length));
  return fillsZeros ? first.slice(0, -second.length) + second : first + second + rest.join('');
}

/** The likely year, for one that cannot be right: stray digits before it, a zero too many, "ninety" for "nineteen". */
function mendYear(year: string, lastGroup = ''): string | undefined {
  if (year.length > 4 && /^(19|20)\d\d$/.test(lastGroup)) return lastGroup;
  if (/^19(0\d\d|\d0\d|\d\d0)$/.test(year)) return year.replace('0', '');
  return /^90\d\d$/.test(year) ? `19${year.slice(2)}` : undefined;
}

/** The day of the month that a stray word sounds most like: "dirtiest of June". */
function dayLike(word: string): string | undefined {
  const heard = soundOf([word]);
  const scores = DAY_SOUNDS.map(([day, sound]) => ({ day, score: likeness(heard, sound) }));
  const [best] = scores.sort((a, b) => b.score - a.score);
  return best && best.score >= LEAST_DAY_LIKENESS && !/^(end|start|beginning|middle|month)$/.test(word)
    ? String(best.day)
    : undefined;
}

function dayBefore(words: string[], monthAt: number): Group | undefined {
  let at = monthAt - 1;
  while (/^(of|the|th|day|[,./-])$/.test(words[at] ?? '')) at--;
  const digits = /^(\d\d?)(th)?$/.exec(words[at] ?? '')?.[1];
  if (digits === undefined) return undefined;
  // "20 7th" and "2 7" are one day, split by the recogniser.
  const tens = digits.length === 1 ? /^([123])0?$/.exec(words[at - 1] ?? '')?.[1] : undefined;
  const joined = tens && words[at - 1] !== '10' && Number(tens + digits) <= 31 ? tens : '';
  return {
    digits: joined + digits,
    ordinal: words[at]?.endsWith('th') === true,
    at: joined ? at - 1 : at,
    end: at + 1,
  };
}

function aroundMonth(words: string[], monthAt: number, month: number): DateParts {
  let after = groupsFrom(words, monthAt + 1, false);
  const next = after.at(-1);
  // In "March 3rd and 5th of April" the last number belongs to the next month.
  if (
    next &&
    after.length > 1 &&
    next.digits.length <= 2 &&
    monthOf(words[words[next.end] === 'of' ? next.end + 1 : next.end])
  )
    after.pop();
  const before = dayBefore(words, monthAt);
  const [first] = after;
  // Between two ordinals, a month's name is a misheard "of the".
  if (before?.ordinal && first?.ordinal && after[1]?.digits.length === 4 && Number(first.digits) <= 12) {
    const span = { from: before.at, to: after[1].end };
    return { day: Number(before.digits), month: Number(first.digits), year: after[1].digits, unsure: true, span };
  }
  // In "for 2, March 5th" the ordinal is the day.
  const dayFollows = first && first.digits.length <= 2 && (!before || (first.ordinal && !before.ordinal));
  let day = dayFollows ? first.digits : before?.digits;
  let from = dayFollows || !before ? monthAt : before.at;
  if (dayFollows) after = after.slice(1);
  // "Friday March 5th, 2 people": a lone digit is no year.
  if (after.length === 1 && after[0]?.digits.length === 1) after = [];
  const counted =
    after.length === 1 &&
    after[0]?.digits.length === 2 &&
    /^(?!please|thank|and|at|is)[a-z]/.test(words[after[0].end] ?? '');
  if (counted) after = [];
  let year = yearOf(after);
  if (day === undefined && year.length > 4) [day, year] = [year.slice(0, -4), year.slice(-4)];
  const sounded =
    day === undefined && year.length === 4 && words[monthAt - 1] === 'of'
      ? dayLike(words[monthAt - 2] ?? '')
      : undefined;
  day ??= sounded;
  const mended = mendYear(year, after.at(-1)?.digits);
  year = mended ?? year;
  const leadAt = words[from - 1] === ',' ? from - 2 : from - 1;
  if (!year && /^(19|20)\d\d$/.test(words[leadAt] ?? '')) [year, from] = [words[leadAt] ?? '', leadAt];
  const to = after.at(-1)?.end ?? (dayFollows ? first.end : monthAt + 1);
  return {
    month,
    ...(day && { day: Number(day) }),
    ...(year && { year }),
    unsure: (mended ?? sounded) !== undefined,
    span: { from, to },
  };
}

/** Each date that names its month, in the order said. */
export function namedDates({ words }: Said): DateParts[] {
  const found: DateParts[] = [];
  let rest = words;
  for (const [at, word] of words.entries()) {
    const month = monthOf(word);
    if (!month) continue;
    const parts = aroundMonth(rest, at, month);
    // "May I" and the name Jan are not dates.
    if (parts.day === undefined && !parts.year && (word.length === 3 ? words.filter(isWord).length > 1 : false))
      continue;
    found.push(parts);
    rest = rest.map((other, index) => (index < parts.span.to ? ';' : other));
  }
  return found;
}

/** Every way to cut the numbers into a day, a month and a year, the most natural first. */
export function numericDates({ words }: Said, monthFirst: boolean): DateParts[] {
  const runs = words.map((word, at) => (/^(\d|oh$|o$)/.test(word) ? groupsFrom(words, at, true) : []));
  const size = (run: Group[]) => run.reduce((sum, { digits }) => sum + digits.length, 0);
  const groups = runs.reduce((best, run) => (size(run) > size(best) ? run : best), []);
  const [first, last] = [groups[0], groups.at(-1)];
  if (!first || !last) return [];
  const span = { from: first.at, to: last.end };
  const dayFirst = !monthFirst || (first.ordinal && words[first.end] === 'of');
  const guessed = words
    .slice(span.from, span.to)
    .some((word) => word === 'or' || (DIGIT_HOMOPHONES.has(word) && !/^oh?$/.test(word)));
  const dated = (a: string, b: string, year: string, unsure: boolean): DateParts[] => {
    const [day, month] = dayFirst ? [Number(a), Number(b)] : [Number(b), Number(a)];
    const common = { ...(year && { year }), span };
    return [
      { day, month, unsure: unsure || guessed, ...common },
      { day: month, month: day, unsure: true, ...common },
    ];
  };

  const [a = '', b = '', c = ''] = groups.map(({ digits }) => digits);
  if (groups.length === 3 && /^(19|20)\d\d$/.test(a) && b.length <= 2 && c.length <= 2 && Number(b) <= 12) {
    return [{ year: a, month: Number(b), day: Number(c), span }];
  }
  if (groups.length === 1 && first.ordinal) return [{ day: Number(a), span }];
  const year = yearOf(groups.slice(2));
  if (b && a.length <= 2 && b.length <= 2 && [0, 2, 4].includes(year.length) && !isSpelledOut(groups))
    return dated(a, b, year, false);

  const digits =
    groups.length > 2 && groups.at(-2)?.digits.length === 4 && last.digits.length === 1
      ? groups
          .slice(0, -2)
          .map((group) => group.digits)
          .join('') + yearOf(groups.slice(-2))
      : groups.map((group) => group.digits).join('');
  // "The 5th, 2014" lacks a part, and cutting its year in two would invent one.
  if (groups.length === 2 && first.ordinal && /^(19|20)\d\d$/.test(b)) return [{ year: b, span }];
  const cuts = (CUTS[digits.length] ?? []).filter(([, , tail]) => tail !== 4 || /^(19|20)/.test(digits.slice(-4)));
  const readings = cuts.map(([one, two]) =>
    dated(
      digits.slice(0, one),
      digits.slice(one, one + two),
      digits.slice(one + two),
      digits.length % 2 === 1 || one === 1,
    ),
  );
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

/** For nine digits that end in a year: the day and month with one digit left out, a repeated one first. */
function unstuttered(digits: string): string[] {
  if (!/^\d{5}(19|20)\d\d$/.test(digits)) return [];
  const repeats = (at: number) => Number(digits[at] === digits[at + 1]);
  return [4, 1, 2, 3, 0]
    .sort((a, b) => repeats(b) - repeats(a))
    .map((at) => digits.slice(0, at) + digits.slice(at + 1, 5));
}

/** "One two zero three eight four": digits one at a time say nothing of where the day ends. */
const isSpelledOut = (groups: Group[]): boolean =>
  groups.length > 3 && groups.every(({ digits, ordinal }) => !ordinal && isNumeral(digits) && Number(digits) < 10);

/** By the count of digits: the lengths of the first number, the second and the year. */
const CUTS: Record<number, [number, number, number][]> = {
  3: [
    [1, 2, 0],
    [2, 1, 0],
  ],
  4: [[2, 2, 0]],
  5: [
    [2, 1, 2],
    [1, 2, 2],
  ],
  6: [
    [2, 2, 2],
    [1, 1, 4],
  ],
  7: [
    [2, 1, 4],
    [1, 2, 4],
  ],
  8: [[2, 2, 4]],
};
