import { canonicalJson, isJsonObject, isTruthy, type Json, type JsonObject, valueAt } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import { hasSealed } from '../sealed.js';
import { readWallTime } from '../time/written-time.js';
import { currencyOf, putsMonthFirst } from '../values/countries.js';
import { grouped, parseAmount } from '../values/figures.js';
import { speakValue } from '../wording/values.js';
import { TEST_FILTER, TemplateError } from './syntax.js';

export const printPlain = (value: Json): string =>
  value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);

function formatted(value: Json, kind: string, places: string | undefined): string {
  if (kind === 'f') return Number(value).toFixed(Number(places ?? 6));
  return kind === 'd' || kind === 'i' ? String(Math.trunc(Number(value))) : printPlain(value);
}

/** Python's `%` formatting, as far as `%s`, `%02d` and `%.2f`. */
export function percentFormat(pattern: string, args: Json[]): string {
  const values = [...args];
  return pattern.replace(/%(0?)(\d{0,2})(?:\.(\d\d?))?([sdif%])/g, (_whole, zero, width, places, kind) =>
    kind === '%' ? kind : formatted(values.shift() ?? '', kind, places).padStart(Number(width), zero || ' '),
  );
}

/** Python's `str.format`, as far as `{}`, `{0}`, `{name}`, `{:02d}` and `{:,.2f}`. */
const braceFormat: Filter = (pattern, { args, keywords }) => {
  let next = 0;
  return String(pattern).replace(
    /\{(\w*)(?::(0?)(\d{0,2})(,?)(?:\.(\d\d?))?([sdf]?))?\}/g,
    (_whole, name, zero, width, comma, places, kind) => {
      const value = Object.hasOwn(keywords, name) ? keywords[name] : args[name === '' ? next++ : Number(name)];
      const text = formatted(value ?? null, kind, places);
      return (comma ? grouped(text) : text).padStart(Number(width ?? 0), zero || ' ');
    },
  );
};

/** As in Jinja, it cuts between words, and leaves alone a text that is only a little too long. */
const truncate: Filter = (value, { args, keywords }) => {
  const text = printPlain(value);
  const length = Number(args[0] ?? keywords.length ?? 255);
  const end = String(args[2] ?? keywords.end ?? '...');
  if (text.length <= length + Number(args[3] ?? keywords.leeway ?? 5)) return text;
  const kept = text.slice(0, Math.max(0, length - end.length));
  const space = args[1] || keywords.killwords ? -1 : kept.lastIndexOf(' ');
  return (space < 0 ? kept : kept.slice(0, space)) + end;
};

/** Python's methods of a string that the library lacks. */
export const TEXT_METHODS = new Map<string, Filter>([
  ['format', braceFormat],
  ['join', (separator, { args: [items = null], apply }) => apply('join', items, [separator])],
]);

export interface FilterCall {
  args: Json[];
  keywords: JsonObject;
  language: string;
  timezone: string;
  /** Set when the value is a money slot that names one. */
  currency?: string;
  /** Applies another filter, for `map('lower')`. */
  apply(name: string, value: Json, args: Json[]): Json;
}

/** It gives undefined for Jinja's undefined, such as the first item of an empty list. */
type Filter = (value: Json, call: FilterCall) => Json | undefined;

function itemsOf(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  if (isJsonObject(value)) return Object.keys(value);
  if (value === null || typeof value === 'string') return [...(value ?? '')];
  throw new TemplateError(`${value} is not a list`);
}

const attributeOf = (item: Json, path: Json | undefined): Json | undefined =>
  path === undefined ? item : valueAt(item, String(path).split('.'));

type Test = (value: Json | undefined, other: Json) => boolean;

const equal: Test = (value, other) => canonicalJson(value) === canonicalJson(other);
const ordered =
  (holds: (a: NonNullable<Json>, b: NonNullable<Json>) => boolean): Test =>
  (value, other) =>
    value !== undefined && value !== null && other !== null && holds(value, other);

const TESTS: [names: string, test: Test][] = [
  ['equalto eq == sameas', equal],
  ['ne !=', (value, other) => !equal(value, other)],
  ['gt > greaterthan', ordered((a, b) => a > b)],
  ['ge >=', ordered((a, b) => a >= b)],
  ['lt < lessthan', ordered((a, b) => a < b)],
  ['le <=', ordered((a, b) => a <= b)],
  [
    'in',
    (value, whole) =>
      typeof whole === 'string' ? whole.includes(String(value)) : itemsOf(whole).some((item) => equal(value, item)),
  ],
  ['divisibleby', (value, divisor) => Number(value) % Number(divisor) === 0],
  ['defined', (value) => value !== undefined],
  ['undefined', (value) => value === undefined],
  ['none', (value) => value === null],
  ['true', (value) => value === true],
  ['false', (value) => value === false],
  ['string', (value) => typeof value === 'string'],
  ['number', (value) => typeof value === 'number'],
];

function testNamed(name: Json): Test {
  const test = TESTS.find(([names]) => names.split(' ').includes(String(name)))?.[1];
  if (!test)
    throw new TemplateError(
      `there is no test "${name}"; the tests are ${TESTS.map(([names]) => names.split(' ')[0]).join(', ')}`,
    );
  return test;
}

const selecting =
  (keep: boolean, byAttribute: boolean): Filter =>
  (value, { args }) => {
    const [path, name, other = null] = byAttribute ? args : [undefined, ...args];
    const test = name === undefined ? (item?: Json) => isTruthy(item ?? null) : testNamed(name);
    return itemsOf(value).filter((item) => test(attributeOf(item, path), other) === keep);
  };

const extreme =
  (sign: 1 | -1): Filter =>
  (value, { keywords: { attribute } }) => {
    const beats = ordered((a, b) => (sign > 0 ? a > b : a < b));
    const [first, ...rest] = itemsOf(value).filter((item) => (attributeOf(item, attribute) ?? null) !== null);
    return rest.reduce(
      (best, item) => (beats(attributeOf(item, attribute), attributeOf(best ?? null, attribute) ?? null) ? item : best),
      first,
    );
  };

const unique: Filter = (value, { keywords: { attribute } }) => {
  const firsts = new Map<string, Json>();
  for (const item of itemsOf(value)) {
    const key = canonicalJson(attributeOf(item, attribute) ?? null);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
};

const map: Filter = (value, { args: [filter, ...rest], keywords, apply }) =>
  itemsOf(value).map((item) =>
    filter ? apply(String(filter), item, rest) : (attributeOf(item, keywords.attribute) ?? keywords.default ?? null),
  );

const join: Filter = (value, { args: [separator, attribute], keywords }) =>
  itemsOf(value)
    .map((item) => printPlain(attributeOf(item, attribute ?? keywords.attribute) ?? null))
    .join(String(separator ?? keywords.d ?? keywords.separator ?? ''));

const length: Filter = (value) => itemsOf(value).length;

/** Jinja's filters over lists, which the library has only in part: no keywords, few tests, and no empty lists. */
const LIST_FILTERS: [string, Filter][] = [
  ['first', (value) => itemsOf(value)[0]],
  ['last', (value) => itemsOf(value).at(-1)],
  ['list', itemsOf],
  ['length', length],
  ['count', length],
  ['join', join],
  [TEST_FILTER, (value, { args: [wanted, name = null, other = null] }) => testNamed(name)(value, other) === wanted],
  ['map', map],
  ['unique', unique],
  ['select', selecting(true, false)],
  ['reject', selecting(false, false)],
  ['selectattr', selecting(true, true)],
  ['rejectattr', selecting(false, true)],
  ['min', extreme(-1)],
  ['max', extreme(1)],
  [
    'sum',
    (value, { keywords }) =>
      itemsOf(value).reduce<number>((total, item) => total + Number(attributeOf(item, keywords.attribute)), 0),
  ],
];

type Locale = Pick<FilterCall, 'language' | 'timezone'>;

const unreadable = (text: string, noun: string) => new TemplateError(`"${text.slice(0, 40)}" is not ${noun}`);

const wallTime = (text: string, { language, timezone }: Locale) =>
  readWallTime(text, { timezone, monthFirst: putsMonthFirst(language) });

/** The date in a text, as YYYY-MM-DD. */
export function dateIn(text: string, locale: Locale): string {
  const date = wallTime(text, locale)?.date;
  if (date === undefined) throw unreadable(text, 'a date, such as 2027-03-02');
  return date;
}

/** The time in a text, as HH:MM. */
export function timeIn(text: string, locale: Locale): string {
  const minutes = wallTime(text, locale)?.minutes;
  if (minutes === undefined) throw unreadable(text, 'a time, such as 14:30');
  return new Date(minutes * 60_000).toISOString().slice(11, 16);
}

function moneyInWords(text: string, { args, keywords, language, currency: ofSlot }: FilterCall): string {
  const [, before, sign, after, figure = ''] = /^([-−]?)([$£€]?) ?([-−]?)(.*)$/.exec(text.trim()) ?? [];
  const size = parseAmount(figure);
  if (size === undefined) throw unreadable(text, 'an amount of money, such as 12.50');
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

const SPOKEN_FILTERS: [string, Filter][] = [
  ['as_digits', spoken((text, { language }) => speakingOf(language).digits(text))],
  ['as_date', spoken((text, call) => speakValue({ type: 'date' }, dateIn(text, call), call.language))],
  ['as_time', spoken((text, call) => speakValue({ type: 'time' }, timeIn(text, call), call.language))],
  ['as_money', spoken(moneyInWords)],
  ['as_phone', spoken((text, { language }) => speakingOf(language).phone(text, language))],
];

const round: Filter = (value, { args, keywords }) => {
  const places = Number(args[0] ?? keywords.precision ?? 0);
  const method = args[1] ?? keywords.method;
  if (method !== 'floor' && method !== 'ceil') return Number(Number(value).toFixed(places));
  return Math[method](Number(value) * 10 ** places) / 10 ** places;
};

/** Unlike Jinja's, it also replaces `none`, which is what an empty slot is. */
const fallBack: Filter = (value, { args: [fallback = '', ifFalsy], keywords }) =>
  value === null || ((ifFalsy || keywords.boolean) && !isTruthy(value)) ? fallback : value;

/** Riff's own filters, and those of Jinja that the library lacks. */
export const FILTERS = new Map<string, Filter>([
  ...SPOKEN_FILTERS,
  ['default', fallBack],
  ['d', fallBack],
  ...LIST_FILTERS,
  ['format', (pattern, { args }) => percentFormat(String(pattern), args)],
  ['truncate', truncate],
  ['round', round],
  ['urlencode', (value) => encodeURIComponent(String(value ?? ''))],
]);

export const LIBRARY_FILTERS =
  'abs bool capitalize float indent int items keys lower replace reverse safe sort string title tojson trim upper values dictsort'.split(
    ' ',
  );

/** The library's filters that take only text, where Jinja's take a number or `none` as well. */
export const FILTERS_OF_TEXT = new Set(['capitalize', 'indent', 'lower', 'replace', 'title', 'trim', 'upper']);
