import type { Day } from '../language/findings.js';

export const DAY_MS = 86_400_000;
export const DAY_MINUTES = 1440;

export const twoDigits = (number: number | string): string => String(number).padStart(2, '0');
/** Minutes after midnight as HH:MM. */
export const clockTime = (minutes: number): string =>
  `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}`;

export const dayNumber = ({ year, month, day }: Day): number => Date.UTC(year, month - 1, day) / DAY_MS;
const dateOf = (day: Day): Date => new Date(dayNumber(day) * DAY_MS);
export const isoDate = (day: Day): string => dateOf(day).toISOString().slice(0, 10);
/** From 0 for Sunday. */
export const weekdayOf = (day: Day): number => dateOf(day).getUTCDay();
export const daysIn = (year: number, month: number): number => new Date(Date.UTC(year, month, 0)).getUTCDate();
export const exists = ({ year, month, day }: Day): boolean =>
  month >= 1 && month <= 12 && day >= 1 && day <= daysIn(year, month);

export function dayOf(iso: string): Day {
  const [year = 0, month = 0, day = 0] = iso.split('-').map(Number);
  return { year, month, day };
}

export function addDays(from: Day, days: number): Day {
  const date = dateOf({ ...from, day: from.day + days });
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** A month after January 31 is the end of February. */
export function addMonths(from: Day, count: number): Day {
  const months = from.year * 12 + from.month - 1 + count;
  const [year, month] = [Math.floor(months / 12), (months % 12) + 1];
  return { year, month, day: Math.min(from.day, daysIn(year, month)) };
}

/** The first such weekday from a day on, or with `way` -1 from that day back. */
export const nextWeekday = (from: Day, weekday: number, way = 1): Day =>
  addDays(from, way * ((way * (weekday - weekdayOf(from)) + 7) % 7));

/** Weeks start on Monday. */
export const weekdayInWeek = (today: Day, weekday: number, weeksAhead: number): Day =>
  nextWeekday(addDays(nextWeekday(today, 1, -1), 7 * weeksAhead), weekday);

/** The day of the month of its `nth` such weekday, or with -1 its last. It may be past the month's end. */
export function nthWeekday(year: number, month: number, weekday: number, nth: number): number {
  if (nth < 0) return nextWeekday({ year, month, day: daysIn(year, month) }, weekday, -1).day;
  return nextWeekday({ year, month, day: 1 }, weekday).day + 7 * (nth - 1);
}

/** Western Easter: the Sunday after the church's full moon of spring. */
export function easterOf(year: number): Day {
  const [golden, century] = [year % 19, Math.floor(year / 100)];
  const age = (century - Math.floor(century / 4) - Math.floor((8 * century + 13) / 25) + 19 * golden + 15) % 30;
  const fullMoon = age - Number(age === 29 || (age === 28 && golden > 10));
  return nextWeekday(addDays({ year, month: 3, day: 21 }, fullMoon + 1), 0);
}

/** The month comes first in the United States and the few places that follow it. */
export const monthComesFirst = (language: string): boolean => /^en(-(US|PH|CA|PR))?$/i.test(language);
