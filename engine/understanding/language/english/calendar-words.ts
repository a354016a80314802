import { MONTHS } from '../../../written-time.js';
import { either } from './patterns.js';

const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');

const MONTH_WORDS = new Map([
  ...MONTHS.flatMap((name, index): [string, number][] => [
    [name.toLowerCase(), index + 1],
    [name.toLowerCase().slice(0, 3), index + 1],
  ]),
  ['sept', 9],
]);

export const MONTH = either(...MONTH_WORDS.keys());
/** "Sun", "sat" and "wed" are words too, so they are days only alone or before a date. */
export const WEEKDAY = either(
  ...WEEKDAYS,
  'mon|tues?|weds|thu|thurs?|fri',
  String.raw`(?:sun|sat|wed)(?= (?:[,.] )?(?:\d|;|the |${MONTH} ))|(?<=^|(?:next|this|last|on) )(?:sun|sat|wed)$`,
);

export const monthOf = (word: string | undefined): number | undefined => MONTH_WORDS.get(word ?? '');
/** From 0 for Sunday. */
export const weekdayNamed = (word: string): number => WEEKDAYS.findIndex((name) => name.startsWith(word.slice(0, 3)));
