import { rootCause } from '@temporalio/workflow';

/** Temporal wraps a failure in "Activity task failed" and the like. This is what was said at the bottom. */
export const reasonOf = (error: unknown): string => rootCause(error) ?? String(error);
