import { canonicalJson, isJsonObject, isTruthy, type Json, own } from '../json.js';

/** What Python would raise. It makes the whole expression None. */
export class PythonError extends Error {}

const raise = (message: string): never => {
  throw new PythonError(message);
};

const asNumber = (value: Json): number | undefined =>
  typeof value === 'number' || typeof value === 'boolean' ? Number(value) : undefined;

const equal = (a: Json, b: Json): boolean => canonicalJson(asNumber(a) ?? a) === canonicalJson(asNumber(b) ?? b);

function order(a: Json, b: Json): number {
  const [x, y] = [asNumber(a), asNumber(b)];
  if (x !== undefined && y !== undefined) return x - y;
  if (typeof a !== 'string' || typeof b !== 'string') return raise('these cannot be ordered');
  return a === b ? 0 : a < b ? -1 : 1;
}

function itemsOf(value: Json): Json[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return [...value];
  return isJsonObject(value) ? Object.keys(value) : raise('this has no items');
}

function contains(whole: Json, part: Json): boolean {
  if (whole === null) return raise('None has no items');
  if (typeof whole !== 'string') return itemsOf(whole).some((item) => equal(item, part));
  return typeof part === 'string' ? whole.includes(part) : raise('only text can be in text');
}

export const COMPARISONS = new Map<string, (a: Json, b: Json) => boolean>([
  ['==', equal],
  ['!=', (a, b) => !equal(a, b)],
  ['<', (a, b) => order(a, b) < 0],
  ['<=', (a, b) => order(a, b) <= 0],
  ['>', (a, b) => order(a, b) > 0],
  ['>=', (a, b) => order(a, b) >= 0],
  ['in', (a, b) => contains(b, a)],
  ['not in', (a, b) => !contains(b, a)],
  ['is', (a, b) => a === b],
  ['is not', (a, b) => a !== b],
]);

export const negative = (value: Json): Json => -(asNumber(value) ?? raise('this is not a number'));

/** A missing key is None, but a field of None is an error. */
export const field = (owner: Json, name: string): Json =>
  isJsonObject(owner) ? (own(owner, name) ?? null) : raise(`this has no field "${name}"`);

export function item(owner: Json, index: Json): Json {
  if (isJsonObject(owner)) return field(owner, String(index));
  const found = typeof index === 'number' && Number.isInteger(index) ? itemsOf(owner).at(index) : undefined;
  return found === undefined ? raise('there is no such item') : found;
}

const unlessEmpty =
  (reduce: (items: Json[]) => Json) =>
  (args: Json[]): Json => {
    const items = args.length > 1 ? args : itemsOf(args[0] ?? null);
    return items.length === 0 ? null : reduce(items);
  };

export const FUNCTIONS = new Map<string, (args: Json[]) => Json>([
  ['len', ([value = null]) => itemsOf(value).length],
  ['first', unlessEmpty((items) => items[0] ?? null)],
  ['last', unlessEmpty((items) => items.at(-1) ?? null)],
  ['pluck', ([list = null, key]) => itemsOf(list).map((each) => field(each, String(key)))],
  ['unique', ([list = null]) => [...new Map(itemsOf(list).map((each) => [canonicalJson(each), each])).values()]],
  ['min', unlessEmpty((items) => items.reduce((least, each) => (order(each, least) < 0 ? each : least)))],
  ['max', unlessEmpty((items) => items.reduce((most, each) => (order(each, most) > 0 ? each : most)))],
  ['any', unlessEmpty((items) => items.some(isTruthy))],
  ['all', unlessEmpty((items) => items.every(isTruthy))],
]);

export const printAsPython = (value: Json): string => {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);
};
