import type { BuiltInTool, Work } from '../plan/plan.js';

const SECOND_MS = 1000;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const BUILT_IN_MS = new Map<string, number>([
  ['transfer', 120 * SECOND_MS],
  ['callback', 3 * DAY_MS],
  ['ask_staff', 3 * DAY_MS],
  ['wait', 366 * DAY_MS],
] satisfies [BuiltInTool, number][]);

/** How long work may take, when the flow does not say: seconds while a caller waits, else long enough to outlast an outage. */
export function deadlineMsOf(work: Work, callerWaits: boolean): number {
  if (work.deadlineMs !== undefined) return work.deadlineMs;
  if ('flow' in work) return 14 * DAY_MS;
  return BUILT_IN_MS.get(work.tool) ?? (callerWaits ? 10 * SECOND_MS : HOUR_MS);
}

/** How long it may take to record deferred work. */
export const queueingMs = (callerWaits: boolean): number => (callerWaits ? 10 * SECOND_MS : HOUR_MS);
