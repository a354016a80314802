import { canonicalJson, isJsonObject, isTruthy, type Json, type JsonObject, valueAt } from '../json.js';
import { TEST_FILTER, TemplateError } from './syntax.js';
import { printPlain } from './text-filters.js';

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
export type Filter = (value: Json, call: FilterCall) => Json | undefined;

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
  if (!test) throw new TemplateError(`there is no test "${name}"`);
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
export const LIST_FILTERS: [string, Filter][] = [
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
