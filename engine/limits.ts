/**
 * A call never continues as new, so these keep it under Temporal's limits for one run: 10,000 signals, 2,000 updates
 * and 51,200 events. At worst an input is one signal (4 events), and a job is an update and a few attempts (25 events).
 */
export const MAX_INPUTS = 4000;
export const MAX_JOBS = 500;
export const MAX_CALL_MS = 4 * 3_600_000;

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
