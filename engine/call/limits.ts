import { memoize } from '../json.js';
import type { CallState } from './state.js';

/** A call that passes one of these is ended politely. They bound its record, and the work that one caller can cause. */
export const MAX_INPUTS = 4000;
export const MAX_JOBS = 500;
/** Results and slots held at one time. A new run of the call takes them all in, within one workflow task. */
export const MAX_HELD_CHARS = 8 * 2 ** 20;
export const MAX_CALL_MS = 4 * 3_600_000;

/**
 * A call continues as new past either. A worker that takes a call over must replay its run within one workflow task's
 * timeout, or start again, and it replays eight at once on one thread. A run this long has about 90 tasks.
 */
export const RUN_LIMIT = { events: 400, bytes: 8 * 2 ** 20 };
/** A run waits for a moment with no job until it is this many times the limit. Then it takes its running tools along. */
export const OVERDUE_RUN = 3;

/** Silent branches taken for one input. Past this, conditions are chasing each other. */
export const MAX_HOPS = 1000;
/** Things said or done in a row without the caller doing anything. Past this, the caller is in a loop. */
export const MAX_UNATTENDED_VISITS = 60;
/** Times one question is put for any reason, "say that again" and "hello?" included. */
export const MAX_ASKS = 12;
/** Nested interrupts with `resume`. */
export const MAX_DETOURS = 5;
/** Items of a run-time list that a caller can choose from. */
export const MAX_LIST_ITEMS = 500;

const sizeOf = memoize((value: object) => JSON.stringify(value).length);
const charsOf = (value: unknown) => (typeof value === 'object' && value ? sizeOf(value) : String(value).length);

export function holdsTooMuch({ results, slots, settled }: CallState): boolean {
  const held = [...Object.values(results), ...Object.values(slots), ...settled];
  return held.reduce<number>((sum, value) => sum + charsOf(value), 0) > MAX_HELD_CHARS;
}
