import { localTime } from '../../local-time.js';
import type { Span } from '../tokens.js';
import { type Day, dayNumber, impossible, isoDate, isWeekday, monthComesFirst, weekdayOf } from './calendar.js';
import { type DateParts, namedDates, numericDates } from './date-parts.js';
import { attempts, type Reading, type Said, type Setting, search, whole, without } from './reading.js';
import { relativeDates } from './relative-date.js';
import { readTime } from './time.js';

type Range = 'past' | 'future' | undefined;

/** Further from today than any birth or booking, so a year beyond this was misheard. */
const MAX_YEARS_AWAY = 130;
/** With no range, a two-digit year up to this far ahead is in this century. */
const YEARS_AHEAD = 20;
const KEYED_LENGTH = 8;

function inRange(day: Day, today: Day, range: Range): boolean {
  const ahead = dayNumber(day) - dayNumber(today);
  return range === 'past' ? ahead <= 0 : range === 'future' ? ahead >= 0 : true;
}

/** The day that was meant, when the century, the year or the month went unsaid: the nearest that is in range. */
function complete({ year, month }: DateParts, day: number, today: Day, range: Range): Day {
  if (year?.length === 4 && month !== undefined) return { year: Number(year), month, day };
  const century = today.year - (today.year % 100) + Number(year);
  const steps = [0, 1, -1, 2, -2, 3, -3, 4, -4];
  const candidates = year
    ? [century, century - 100].map((full) => ({ year: full, month: month ?? 0, day }))
    : steps.map((step) => {
        if (month !== undefined) return { year: today.year + step, month, day };
        const months = today.year * 12 + today.month - 1 + step;
        return { year: Math.floor(months / 12), month: (months % 12) + 1, day };
      });
  const distance = (one: Day) => Math.abs(dayNumber(one) - dayNumber(today));
  const possible = candidates.filter((one) => !impossible(one) && inRange(one, today, range));
  const plausible = possible.filter((one) => range === 'future' || one.year <= today.year + YEARS_AHEAD);
  return plausible.sort((a, b) => distance(a) - distance(b))[0] ?? candidates[0] ?? today;
}

function checked(day: Day, span: Span, today: Day, range: Range): Reading {
  if (Math.abs(day.year - today.year) > MAX_YEARS_AWAY) return { reason: 'I did not catch the year.', span };
  const reason = impossible(day);
  if (reason) return { reason, span };
  if (inRange(day, today, range)) return { value: isoDate(day), span };
  return { reason: range === 'past' ? 'That date is in the future.' : 'That date has already passed.', span };
}

function fromParts(parts: DateParts, said: Said, today: Day, range: Range): Reading {
  const { day, month, year, span } = parts;
  if (day === undefined) return { reason: 'I need the day of the month as well.', span, unfinished: !year };
  if (year && year.length !== 2 && year.length !== 4)
    return { reason: 'I did not catch the year.', span, unfinished: year.length < 4 };
  if (month === undefined && range === 'past')
    return { reason: 'I need the month and the year as well.', span, unfinished: true };
  const meant = complete(parts, day, today, range);
  const reading = checked(meant, span, today, range);
  if ('reason' in reading) return reading;
  const weekday = said.words.find(isWeekday);
  const contradicted = weekday !== undefined && weekday !== weekdayOf(meant);
  // A past date may be a birthday whose year is still to come, and "nineteen" may be half of one.
  const unfinished = range === 'past' && (!year || year === '19' || year === '20');
  return { ...reading, unsure: parts.unsure || contradicted || unfinished, unfinished };
}

function readAttempt(
  said: Said,
  earlier: DateParts | undefined,
  today: Day,
  range: Range,
  setting: Setting,
): Reading | undefined {
  const named = namedDates(said).filter(({ day }) => setting.asked || day !== undefined);
  const chosen = setting.shared ? named[0] : (named.findLast(({ day }) => day !== undefined) ?? named[0]);
  if (chosen) {
    const unsure = chosen.unsure || (!setting.shared && named.filter(({ day }) => day !== undefined).length > 1);
    return fromParts({ ...earlier, ...chosen, unsure }, said, today, range);
  }

  const written = search(said.words, /\b\d+ ([/-]) \d\d? \1 \d+\b/g).length > 0;
  const numeric = setting.asked || written ? numericDates(said, monthComesFirst(setting.language)) : [];
  const [relative, second] = relativeDates(said, today, range === 'past');
  if (relative && !numeric.some(({ year, month }) => year || month === undefined)) {
    // "Friday", said on a Friday, may be today or a week away.
    const namesToday =
      dayNumber(relative.day) === dayNumber(today) &&
      said.words.slice(relative.span.from, relative.span.to).some(isWeekday);
    return {
      ...checked(relative.day, relative.span, today, range),
      unsure: namesToday || (second !== undefined && !setting.shared),
    };
  }
  const readings = numeric.map((parts) => fromParts({ ...earlier, ...parts }, said, today, range));
  const reading = readings.find((one) => 'value' in one) ?? readings[0];
  if (reading || !setting.asked) return reading;

  const span = search(said.words, /\b\d+\b/g)[0]?.span;
  const digits = said.words.join('').replace(/\D/g, '');
  if (span && earlier && digits.length <= 2)
    return fromParts({ ...earlier, day: Number(digits), span }, said, today, range);
  const order = monthComesFirst(setting.language) ? 'the month, the day' : 'the day, the month';
  return span && { reason: `I need ${order} and the year.`, span, unfinished: digits.length < KEYED_LENGTH };
}

export function readDate(heard: Said, range: Range, setting: Setting): Reading | undefined {
  const [year = 0, month = 0, day = 0] = localTime(setting.now, setting.timezone).date.split('-').map(Number);
  const today = { year, month, day };
  // The hour in "March third at four" is no year. A recogniser's "17:11 1975" is no time, however.
  const time = readTime(heard, { ...setting, asked: false, keyed: false });
  const spoken = time && heard.words.slice(time.span.from, time.span.to).some((word) => /^[a-z]/.test(word));
  const timed = time && (spoken || namedDates(heard).length > 0 || relativeDates(heard, today, false).length > 0);
  const said = timed ? without(heard, time.span) : heard;

  let earlier: DateParts | undefined;
  let reading: Reading | undefined;
  for (const attempt of attempts(said)) {
    reading = readAttempt(attempt, earlier, today, range, setting) ?? reading;
    // "March third, no, the fourth" keeps its month.
    earlier = namedDates(attempt).at(-1) ?? earlier;
  }
  if (!reading || !setting.keyed) return reading;
  return { ...reading, span: whole(said), unfinished: said.words.join('').length < KEYED_LENGTH };
}
