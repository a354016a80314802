import type { Phrasing } from './plan.js';

const keyedEnums = new WeakMap<Phrasing[], Phrasing[]>();

/** Values with no keys of their own are keyed by their place in the list. */
export function withKeys(values: Phrasing[]): Phrasing[] {
  if (values.length > 9 || values.some(({ key, name }) => key !== undefined || /^\d/.test(name))) return values;
  const keyed = keyedEnums.get(values) ?? values.map((value, index) => ({ ...value, key: String(index + 1) }));
  keyedEnums.set(values, keyed);
  return keyed;
}
