export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Never what every object inherits, such as `constructor`. */
export const own = <T>(all: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(all, name) ? all[name] : undefined;

export const mapValues = <A, B>(all: Record<string, A>, change: (item: A, name: string) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(all).map(([name, item]) => [name, change(item, name)]));

export const pickBy = <T>(all: Record<string, T>, keeps: (item: T, name: string) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(all).filter(([name, item]) => keeps(item, name)));

/** Only the entries that hold a value. */
export const filled = (values: JsonObject): JsonObject => pickBy(values, (value) => value !== null);

/** A copy of `value` with every string in it replaced. */
export function mapStrings(value: Json, replace: (text: string) => Json): Json {
  if (typeof value === 'string') return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace));
  return isJsonObject(value) ? mapValues(value, (item) => mapStrings(item, replace)) : value;
}

export function stringsIn(value: Json | undefined): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(stringsIn);
  return typeof value === 'string' ? [value] : [];
}

/** Computes once for each object. That suits plans and a call's state, where what changes is replaced. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

/** JSON text with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isJsonObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** As in Jinja, an empty text, list or map is false. */
export function isTruthy(value: Json): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isJsonObject(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** The value at a path of keys and list positions, or undefined. */
export function valueAt(root: Json | undefined, path: string[]): Json | undefined {
  return path.reduce<Json | undefined>((owner, key) => {
    if (Array.isArray(owner)) return /^-?\d+$/.test(key) ? owner.at(Number(key)) : undefined;
    return isJsonObject(owner) ? own(owner, key) : undefined;
  }, root);
}

/** 32-bit FNV-1a. It guards against a bug, not a forger, and the workflow's sandbox has no `crypto`. */
export function hashOf(value: unknown): string {
  const text = canonicalJson(value);
  let sum = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return (sum >>> 0).toString(36);
}
