// How workflows call activities, and read their failures.

import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  proxyActivities,
  rootCause,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { type QueueKind, taskQueuesNamed } from './names.js';

/** A queue of the deployment that this workflow runs in, whichever of them it is on. */
export const taskQueue = (kind: QueueKind): string => taskQueuesNamed(workflowInfo().taskQueue)[kind];

/** `summary` labels the activity in the Temporal UI. With no `queue` it runs on the workflow's own. */
export const activities = (summary: string, { queue, ...options }: ActivityOptions & { queue?: QueueKind }) =>
  proxyActivities<Activities>({ ...options, summary: summary.slice(0, 150), taskQueue: queue && taskQueue(queue) });

/** The staff queue's bookkeeping. Each is safe to repeat, and is retried until it works. */
export const actionActivities = (summary: string) =>
  activities(summary, {
    queue: 'promises',
    startToCloseTimeout: '10s',
    retry: { initialInterval: '1s', maximumInterval: '30s' },
  });

/** Temporal wraps a failure in "Activity task failed" and the like. This is what was said at the bottom. */
export const reasonOf = (error: unknown): string => rootCause(error) ?? String(error);

const causeOf = (error: unknown) => (error instanceof ActivityFailure ? error.cause : error);

/** The failure that the activity itself threw, if it came to that. */
export function thrownBy(error: unknown): ApplicationFailure | undefined {
  const cause = causeOf(error);
  return cause instanceof ApplicationFailure ? cause : undefined;
}

export const NEVER_TAKEN = 'No worker took it before its deadline.';

export function wasNeverTaken(error: unknown): boolean {
  const cause = causeOf(error);
  return cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START';
}
