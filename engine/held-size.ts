import { MAX_HELD_CHARS } from './call/limits.js';
import type { CallState } from './call/state.js';

/** `step` replaces what it changes, so an object that it has kept need not be measured again. */
const sizes = new WeakMap<object, number>();

function charsOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return String(value).length;
  const chars = sizes.get(value) ?? JSON.stringify(value).length;
  sizes.set(value, chars);
  return chars;
}

export function holdsTooMuch({ results, slots, settled }: CallState): boolean {
  const held = [...Object.values(results), ...Object.values(slots), ...settled];
  return held.reduce<number>((sum, value) => sum + charsOf(value), 0) > MAX_HELD_CHARS;
}
