import { memoize } from '../json.js';
import type { Phrasing } from './plan.js';

/** Values with no keys of their own are keyed by their place in the list. */
export const withKeys = memoize((values: Phrasing[]): Phrasing[] => {
  if (values.length > 9 || values.some(({ key, name }) => key !== undefined || /^\d/.test(name))) return values;
  return values.map((value, index) => ({ ...value, key: String(index + 1) }));
});
