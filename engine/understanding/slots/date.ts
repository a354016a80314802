import { localTime } from '../../time/local-time.js';
import {
  addDays,
  addMonths,
  type Day,
  dayNumber,
  dayOf,
  exists,
  isoDate,
  monthComesFirst,
  weekdayInWeek,
} from './calendar.js';
import type { DateParts } from './date-parts.js';
import { meant, type Reading, type Said, type Setting, search, whole, without } from './reading.js';
import { inRange, isInMonth, type Range, resolve } from './resolve-date.js';

/** Further from today than any birth or booking, so a year beyond this was misheard. */
const MAX_YEARS_AWAY = 130;
const KEYED_LENGTH = 8;
/** A day and month that would come longer than this after the date before them are no end to it. */
const LONGEST_STAY_DAYS = 120;

interface Context {
  said: Said;
  today: Day;
  range: Range;
  setting: Setting;
}

/** "Next week" or "next month" with no day in it. */
function period({ weeksAhead, monthsAhead, yearsAhead = 0, span }: DateParts, { said, today }: Context): Reading {
  const start =
    weeksAhead === undefined
      ? addMonths({ ...today, day: 1 }, monthsAhead ?? 12 * yearsAhead - today.month + 1)
      : weekdayInWeek(today, 1, weeksAhead);
  const reply = said.language.replies.range({ type: 'date', quoted: [said.words.slice(span.from, span.to).join(' ')] });
  return { objection: 'range', reply: { ...reply, mentioned: { from: isoDate(start) } }, span };
}

/** "It was Friday" is not the Friday to come. */
function inTense(parts: DateParts, { said, today, range }: Context): { day: Day; unsure: boolean } {
  const found = resolve(parts, today, range);
  if (inRange(found.day, today, 'past') || !said.language.grammar.pastTense.test(said.words.join(' '))) return found;
  return { day: range ? found.day : resolve(parts, today, 'past').day, unsure: true };
}

/**
 * The day as counted from one that was spoken of: "Thursday" after "Which day next week?", or "the 23rd" as the second
 * date of a form. It is read back wherever that is not the day as counted from today.
 */
function inContext(parts: DateParts, context: Context): { day: Day; unsure: boolean } {
  const { mentioned, after } = context.setting;
  const { day, month, year, weekday, countsFrom } = parts;
  const plain = inTense(parts, context);
  const countedFrom = (start: Day, counted = parts) => {
    const found = resolve(counted, start, 'future').day;
    return isoDate(found) === isoDate(plain.day) ? plain : { day: found, unsure: true };
  };
  if (countsFrom === 'earlier' && after)
    return {
      ...countedFrom(addDays(dayOf(after), parts.shift ? 0 : 1), { ...parts, weeksAhead: undefined }),
      unsure: true,
    };
  const placed = year ?? parts.daysAhead ?? parts.weeksAhead ?? parts.monthsAhead ?? parts.yearsAhead ?? parts.way;
  const open = placed === undefined && !countsFrom;
  const leans = open && (!isInMonth(parts) || (day !== undefined && month === undefined));
  if (leans && mentioned?.from) return countedFrom(dayOf(mentioned.from));
  if (!after || isoDate(plain.day) > after) return plain;
  // A weekday that is not after the first date may be meant for a later week.
  const doubted = { ...plain, unsure: plain.unsure || (weekday !== undefined && !isInMonth(parts)) };
  if (!open || isoDate(plain.day) === after) return doubted;
  const later = countedFrom(dayOf(after));
  const near = dayNumber(later.day) - dayNumber(dayOf(after)) <= LONGEST_STAY_DAYS;
  return near && inRange(later.day, context.today, context.range) ? later : doubted;
}

function fromParts(parts: DateParts, context: Context): Reading {
  const { said, today, range, setting } = context;
  const { reasons } = said.language;
  const { day, month, year, weekday, daysAhead, monthsAhead, span, also } = parts;
  if (!isInMonth(parts) && (month ?? year) !== undefined) return { reason: reasons.needDay, span, unfinished: !year };
  if (!isInMonth(parts) && (weekday ?? daysAhead) === undefined) return period(parts, context);
  if (year && year.length !== 2 && year.length !== 4)
    return { reason: reasons.unclearYear, span, unfinished: year.length < 4 };
  const bareDay = day !== undefined && (month ?? monthsAhead) === undefined;
  if (bareDay && range === 'past' && weekday === undefined)
    return { reason: reasons.needMonthAndYear, span, unfinished: true };

  const found = inContext(parts, context);
  if (Math.abs(found.day.year - today.year) > MAX_YEARS_AWAY) return { reason: reasons.unclearYear, span };
  if (!exists(found.day)) return { reason: parts.nth ? reasons.noSuchWeekday : reasons.noSuchDay(found.day), span };
  if (!inRange(found.day, today, range))
    return { reason: range === 'past' ? reasons.inFuture : reasons.inPast, span, also };

  // A past date may be a birthday whose year is still to come, and "nineteen" may be half of one.
  const yearless =
    !year &&
    day !== undefined &&
    (monthsAhead ?? parts.yearsAhead ?? parts.way ?? parts.shift ?? parts.holiday ?? weekday) === undefined;
  const unfinished = range === 'past' && (yearless || year === '19' || year === '20');
  const foreign = parts.holiday === 'american' && !/^en(-US)?$/i.test(setting.language);
  return {
    value: isoDate(found.day),
    unsure: parts.unsure || found.unsure || unfinished || foreign,
    span,
    also,
    unfinished,
  };
}

/** "March third, no, the fourth" keeps its month, and "next Monday, no, Tuesday" its week. */
function inheriting(parts: DateParts, earlier: DateParts | undefined): DateParts {
  if (!earlier || parts.shift || parts.daysAhead !== undefined) return parts;
  const { day, month, year, monthsAhead, yearsAhead, weeksAhead } = earlier;
  if (parts.weekday !== undefined && !isInMonth(parts))
    return weeksAhead && !parts.way && parts.weeksAhead === undefined ? { ...parts, weeksAhead, unsure: true } : parts;
  if (day === undefined || (parts.monthsAhead ?? parts.yearsAhead ?? parts.nth ?? parts.easter) !== undefined)
    return parts;
  return { day, month, year, monthsAhead: parts.month ? undefined : monthsAhead, yearsAhead, ...parts };
}

/** The answer without its times of day. The hour in "March third at four" is no year, but "17:11 1975" is no time. */
function withoutTimes(said: Said, monthFirst: boolean): Said {
  const times = said.language.findTimes(said).filter(({ announced }) => announced);
  if (times.length === 0) return said;
  const spans = times.map(({ span }) => span);
  const rest = without(said, ...spans);
  const spoken = spans.some(({ from, to }) => said.words.slice(from, to).some((word) => /^[a-z]/.test(word)));
  return spoken || said.language.findDates(rest, { asked: false, monthFirst }).length > 0 ? rest : said;
}

const isWhole = (reading: Reading): boolean => 'value' in reading && !reading.unfinished;

export function readDate(heard: Said, range: Range, setting: Setting): Reading | undefined {
  const monthFirst = monthComesFirst(setting.language);
  const said = setting.keyed ? heard : withoutTimes(heard, monthFirst);
  const context = { said, today: dayOf(localTime(setting.now, setting.timezone).date), range, setting };
  const dates = said.language
    .findDates(said, { asked: setting.asked, monthFirst })
    .filter(({ countsFrom, weekday }) => countsFrom !== 'earlier' || weekday !== undefined || setting.after);
  let earlier: DateParts | undefined;
  const readings = dates.map((date) => {
    const cuts = [date, ...(date.otherwise ?? [])].map((parts) => inheriting(parts, earlier));
    earlier = cuts[0];
    const tried = cuts.map((parts) => fromParts({ ...parts, span: date.span }, context));
    return tried.find((one) => 'value' in one) ?? fromParts(earlier ?? date, context);
  });
  const digits = said.words.join('').replace(/\D/g, '');
  const number = setting.asked ? search(said.words, /\b\d+\b/g)[0] : undefined;
  const reading =
    meant(said, setting.asked ? readings : readings.filter((one) => !('objection' in one)), isWhole) ??
    (number && {
      reason: said.language.reasons.needWholeDate(monthFirst),
      span: number.span,
      unfinished: digits.length < KEYED_LENGTH,
      rivals: [],
    });
  if (!reading || !setting.keyed) return reading;
  return { ...reading, span: whole(said), unfinished: digits.length < KEYED_LENGTH };
}
