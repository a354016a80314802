import {
  addDays,
  addMonths,
  type Day,
  dayNumber,
  daysIn,
  easterOf,
  exists,
  nextWeekday,
  nthWeekday,
  weekdayInWeek,
  weekdayOf,
} from './calendar.js';
import type { DateParts } from './date-parts.js';

export type Range = 'past' | 'future' | undefined;

/** With no range, a two-digit year up to this far ahead is in this century. */
const YEARS_AHEAD = 20;
/** Far enough to reach a leap day, or a month with a fifth Friday. */
const STEPS = [0, 1, -1, 2, -2, 3, -3, 4, -4];
/** "Next June 20th", said nearer to it than this, may be this year's or next year's. */
const NEAR_DAYS = 60;

/** With no range and no year, a day further back than this may as well be the one to come. */
const LONG_AGO_DAYS = 120;

export function inRange(day: Day, today: Day, range: Range): boolean {
  const ahead = dayNumber(day) - dayNumber(today);
  return range === 'past' ? ahead <= 0 : range === 'future' ? ahead >= 0 : true;
}

export const isInMonth = ({ day, nth, easter }: DateParts): boolean => (day ?? nth ?? easter) !== undefined;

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
  const day =
    range === 'past' && !way
      ? nextWeekday(addDays(today, -1), weekday, -1)
      : nextWeekday(addDays(today, way ?? 0), weekday);
  // "Friday", said on a Friday, may be today or a week away.
  return { day, unsure: !way && weekdayOf(today) === weekday };
}

/** The day that was meant. It may not exist, or be out of range. */
export function resolve(parts: DateParts, today: Day, range: Range): { day: Day; unsure: boolean } {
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
