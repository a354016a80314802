import { proxyActivities } from '@temporalio/workflow';
import type { ActionActivities } from '../../activities/types.js';
import { taskQueues } from '../task-queues.js';

/** The staff queue's bookkeeping, labelled for the Temporal UI. Each is safe to repeat, and is retried until it works. */
export const actionActivities = (summary: string) =>
  proxyActivities<ActionActivities>({
    summary,
    taskQueue: taskQueues().promises,
    startToCloseTimeout: '10s',
    retry: { initialInterval: '1s', maximumInterval: '30s' },
  });
