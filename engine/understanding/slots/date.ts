import type { SlotType } from '../../plan/plan.js';
import { localTime } from '../../time/local-time.js';
import type { DateParts } from '../language/date-parts.js';
import type { Day } from '../language/findings.js';
import { phraseAt, search, spansIn, whole, without } from '../language/words.js';
import type { Said } from '../said.js';
import {
  addDays,
  addMonths,
  dayNumber,
  dayOf,
  daysIn,
  easterOf,
  exists,
  isoDate,
  monthComesFirst,
  nextWeekday,
  nthWeekday,
  weekdayInWeek,
  weekdayOf,
} from './calendar.js';
import { meant, type Reading, type Setting } from './reading.js';

type Range = 'past' | 'future' | undefined;

/** With no range, a two-digit year up to this far ahead is in this century. */
const YEARS_AHEAD = 20;
/** Far enough to reach a leap day, or a month with a fifth Friday. */
const STEPS = [0, 1, -1, 2, -2, 3, -3, 4, -4];
/** "Next June 20th", said nearer to it than this, may be this year's or next year's. */
const NEAR_DAYS = 60;

/** With no range and no year, a day further back than this may as well be the one to come. */
const LONG_AGO_DAYS = 120;

function inRange(day: Day, today: Day, range: Range): boolean {
  const ahead = dayNumber(day) - dayNumber(today);
  return range === 'past' ? ahead <= 0 : range === 'future' ? ahead >= 0 : true;
}

const isInMonth = ({ day, nth, easter }: DateParts): boolean => (day ?? nth ?? easter) !== undefined;

function shifted(day: Day, { shift }: DateParts): Day {
  if (!shift || !exists(day)) return day;
  const moved = addDays(addMonths(day, shift.months ?? 0), shift.days ?? 0);
  return shift.weekday === undefined ? moved : nextWeekday(moved, shift.weekday, Math.sign(shift.days ?? 1));
}

/** Every day that the parts could name, when the century, the year or the month went unsaid. */
function candidates(parts: DateParts, today: Day): Day[] {
  const { day = 1, month, year, nth, weekday = 0, easter, monthsAhead, yearsAhead } = parts;
  const within = (at: Pick<Day, 'year' | 'month'>): Day => {
    if (easter) return easterOf(at.year);
    if (nth !== undefined) return { ...at, day: nthWeekday(at.year, at.month, weekday, nth) };
    return { ...at, day: day < 0 ? daysIn(at.year, at.month) : day };
  };
  if (month === undefined && !easter)
    return (monthsAhead === undefined ? STEPS : [monthsAhead]).map((step) => within(addMonths(today, step)));
  const century = today.year - (today.year % 100) + Number(year);
  const stated = year?.length === 4 ? [Number(year)] : [century, century - 100];
  // A June with five Fridays is not looked for in years to come.
  const steps = yearsAhead !== undefined ? [yearsAhead] : nth === 5 ? [0] : STEPS;
  const years = year ? stated : steps.map((step) => today.year + step);
  return years.map((one) => within({ year: one, month: month ?? 0 }));
}

/** The nearest that is in range. If none is, one that shows why: it does not exist, or is out of range. */
function nearest(parts: DateParts, today: Day, range: Range): { day: Day; unsure: boolean } {
  const ahead = (day: Day) => dayNumber(day) - dayNumber(today);
  const all = candidates(parts, today).filter((day) => !parts.way || Math.sign(ahead(day)) === parts.way);
  const days = all.map((day) => shifted(day, parts));
  const [best] = days
    .filter((day) => exists(day) && inRange(day, today, range))
    .filter((day) => range === 'future' || day.year <= today.year + YEARS_AHEAD)
    .sort((a, b) => Math.abs(ahead(a)) - Math.abs(ahead(b)));
  const day = best ?? days[0] ?? candidates(parts, today)[0] ?? today;
  const anyYear = !range && (parts.year ?? parts.yearsAhead ?? parts.monthsAhead ?? parts.way) === undefined;
  const unsure = anyYear
    ? ahead(day) < (parts.month === undefined ? 0 : -LONG_AGO_DAYS)
    : parts.way !== undefined && Math.abs(ahead(day)) < NEAR_DAYS;
  return { day, unsure };
}

function byWeekday(parts: DateParts, weekday: number, today: Day, range: Range): { day: Day; unsure: boolean } {
  const { weeksAhead, way } = parts;
  if (weeksAhead !== undefined) return { day: weekdayInWeek(today, weekday, weeksAhead), unsure: false };
  if (parts.latest) return { day: nextWeekday(addDays(today, -1), weekday, -1), unsure: false };
  if (way === -1) {
    // In the week of that day, "last Monday" may be the one before. Nobody says it of yesterday.
    const day = nextWeekday(addDays(today, -2), weekday, -1);
    const thisWeek = weekdayInWeek(today, weekday, 0);
    return { day, unsure: dayNumber(thisWeek) < dayNumber(today) };
  }
  const back = range === 'past' && !way;
  const day = nextWeekday(addDays(today, back ? -1 : (way ?? 0)), weekday, back ? -1 : 1);
  // "Friday", said on a Friday, may be today or a week away.
  return { day, unsure: !way && weekdayOf(today) === weekday };
}

/** The day that was meant. It may not exist, or be out of range. */
function resolve(parts: DateParts, today: Day, range: Range): { day: Day; unsure: boolean } {
  const { weekday, daysAhead } = parts;
  if (!isInMonth(parts) && daysAhead === undefined && weekday !== undefined) {
    const { day, unsure } = byWeekday(parts, weekday, today, range);
    return { day: shifted(day, parts), unsure };
  }
  const { day, unsure } = isInMonth(parts)
    ? nearest(parts, today, range)
    : { day: shifted(addDays(today, daysAhead ?? 0), parts), unsure: false };
  const contradicted = weekday !== undefined && parts.nth === undefined && weekday !== weekdayOf(day);
  return { day, unsure: unsure || contradicted };
}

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
  const reply = said.language.replies.range({ type: 'date', quoted: [phraseAt(said.words, span)] });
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
  const start = countsFrom === 'earlier' && after && addDays(dayOf(after), parts.shift ? 0 : 1);
  if (start) return { ...countedFrom(start, { ...parts, weeksAhead: undefined }), unsure: true };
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
  const placed = monthsAhead ?? parts.yearsAhead ?? parts.way ?? parts.shift ?? parts.holiday ?? weekday;
  const yearless = !year && day !== undefined && placed === undefined;
  const unfinished = range === 'past' && (yearless || year === '19' || year === '20');
  const foreign = parts.holiday === 'american' && !/^en(-US)?$/i.test(setting.language);
  const unsure = parts.unsure || found.unsure || unfinished || foreign;
  return { value: isoDate(found.day), unsure, span, also, unfinished };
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
  const spans = spansIn(times);
  const rest = without(said, ...spans);
  const spoken = spans.some(({ from, to }) => said.words.slice(from, to).some((word) => /^[a-z]/.test(word)));
  return spoken || said.language.findDates(rest, { asked: false, monthFirst }).length > 0 ? rest : said;
}

const isWhole = (reading?: Reading): boolean => reading !== undefined && 'value' in reading && !reading.unfinished;

export function readDate(heard: Said, setting: Setting, { range }: SlotType & { type: 'date' }): Reading | undefined {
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
  const unfinished = said.words.join('').replace(/\D/g, '').length < KEYED_LENGTH;
  const reason = said.language.reasons.needWholeDate(monthFirst);
  const number = setting.asked ? search(said.words, /\b\d+\b/g)[0] : undefined;
  const usable = setting.asked ? readings : readings.filter((one) => !('objection' in one));
  const reading =
    meant(said, usable, (at) => isWhole(usable[at])) ??
    (number && { reason, span: number.span, unfinished, rivals: [] });
  if (!reading || !setting.keyed) return reading;
  return { ...reading, span: whole(said), unfinished };
}
