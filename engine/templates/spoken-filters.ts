import type { Json } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import { hasSealed } from '../sealed.js';
import { readWallTime } from '../time/written-time.js';
import { currencyOf, putsMonthFirst } from '../values/countries.js';
import { parseAmount } from '../values/figures.js';
import { speakValue } from '../wording/values.js';
import type { Filter, FilterCall } from './list-filters.js';
import { TemplateError } from './syntax.js';
import { printPlain } from './text-filters.js';

type Locale = Pick<FilterCall, 'language' | 'timezone'>;

const unreadable = (text: string, noun: string) => new TemplateError(`"${text.slice(0, 40)}" is not ${noun}`);

const wallTime = (text: string, { language, timezone }: Locale) =>
  readWallTime(text, { timezone, monthFirst: putsMonthFirst(language) });

/** The date in a text, as YYYY-MM-DD. */
export function dateIn(text: string, locale: Locale): string {
  const date = wallTime(text, locale)?.date;
  if (date === undefined) throw unreadable(text, 'a date');
  return date;
}

/** The time in a text, as HH:MM. */
export function timeIn(text: string, locale: Locale): string {
  const minutes = wallTime(text, locale)?.minutes;
  if (minutes === undefined) throw unreadable(text, 'a time');
  return new Date(minutes * 60_000).toISOString().slice(11, 16);
}

function moneyInWords(text: string, { args, keywords, language, currency: ofSlot }: FilterCall): string {
  const [, before, sign, after, figure = ''] = /^([-−]?)([$£€]?) ?([-−]?)(.*)$/.exec(text.trim()) ?? [];
  const size = parseAmount(figure);
  if (size === undefined) throw unreadable(text, 'an amount of money');
  const written = sign === '£' ? 'GBP' : sign === '€' ? 'EUR' : sign ? 'USD' : undefined;
  const currency = String(args[0] ?? keywords.currency ?? written ?? ofSlot ?? currencyOf(language)).toUpperCase();
  if (!/^[A-Z]{3}$/.test(currency)) throw unreadable(currency, 'a currency code, such as USD');
  return speakingOf(language).money(before || after ? -size : size, currency);
}

/** A sealed value carries its own spoken form. */
export const hasWordsToSay = (value: Json): boolean => printPlain(value).trim() !== '' && !hasSealed(printPlain(value));

const spoken =
  (speak: (text: string, call: FilterCall) => string): Filter =>
  (value, call) =>
    hasWordsToSay(value) ? speak(printPlain(value), call) : value;

export const SPOKEN_FILTERS: [string, Filter][] = [
  ['as_digits', spoken((text, { language }) => speakingOf(language).digits(text))],
  ['as_date', spoken((text, call) => speakValue({ type: 'date' }, dateIn(text, call), call.language))],
  ['as_time', spoken((text, call) => speakValue({ type: 'time' }, timeIn(text, call), call.language))],
  ['as_money', spoken(moneyInWords)],
  ['as_phone', spoken((text, { language }) => speakingOf(language).phone(text, language))],
];
