import { MONTHS } from '../../../time/written-time.js';
import { either } from './patterns.js';

export const WEEKDAY_NAMES = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
export const MONTH_NAMES = MONTHS.map((name) => name.toLowerCase());

const MONTH_WORDS = new Map([
  ...MONTH_NAMES.flatMap((name, index): [string, number][] => [
    [name, index + 1],
    [name.slice(0, 3), index + 1],
  ]),
  ['sept', 9],
]);

export const MONTH = either(...MONTH_WORDS.keys());
/** "Sun", "sat" and "wed" are words too, so they are days only alone or before a date. */
export const WEEKDAY = either(
  ...WEEKDAY_NAMES,
  'mon|tues?|weds|thu|thurs?|fri',
  String.raw`(?:sun|sat|wed)(?= (?:[,.] )?(?:\d|;|the |${MONTH} ))|(?<=^|(?:next|this|last|on) )(?:sun|sat|wed)$`,
);
export const TOMORROW = '(?:tomorrow|tomorow|tommorr?ow|tmrw?)';

export const monthOf = (word: string | undefined): number | undefined => MONTH_WORDS.get(word ?? '');
/** From 0 for Sunday. */
export const weekdayNamed = (word: string): number =>
  WEEKDAY_NAMES.findIndex((name) => name.startsWith(word.slice(0, 3)));
