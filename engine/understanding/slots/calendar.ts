export interface Day {
  year: number;
  month: number;
  day: number;
}

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const DAY_MS = 86_400_000;

const MONTH_WORDS = new Map([
  ...MONTHS.flatMap((name, index): [string, number][] => [
    [name.toLowerCase(), index + 1],
    [name.toLowerCase().slice(0, 3), index + 1],
  ]),
  ['sept', 9],
]);

export const monthOf = (word: string | undefined): number | undefined => MONTH_WORDS.get(word ?? '');
export const isWeekday = (word: string): boolean => WEEKDAYS.includes(word);

export const dayNumber = ({ year, month, day }: Day): number => Date.UTC(year, month - 1, day) / DAY_MS;
export const isoDate = (day: Day): string => new Date(dayNumber(day) * DAY_MS).toISOString().slice(0, 10);
export const weekdayOf = (day: Day): string | undefined => WEEKDAYS[new Date(dayNumber(day) * DAY_MS).getUTCDay()];
export const daysIn = (year: number, month: number): number => new Date(Date.UTC(year, month, 0)).getUTCDate();

/** Why there is no such day, as a sentence for the caller. */
export function impossible({ year, month, day }: Day): string | undefined {
  const name = MONTHS[month - 1];
  if (!name) return `There is no month ${month}.`;
  if (day < 1) return 'A month has no day zero.';
  if (day <= daysIn(year, month)) return undefined;
  return month === 2 && day === 29 ? `February ${year} has only 28 days.` : `${name} does not have ${day} days.`;
}

/** The month comes first in the United States and the few places that follow it. */
export const monthComesFirst = (language: string): boolean => /^en(-(US|PH|CA|PR))?$/i.test(language);
