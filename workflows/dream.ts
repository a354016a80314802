import { proxyActivities } from '@temporalio/workflow';
import type { DreamActivities, DreamRequest } from '../activities/types.js';
import { PRIORITY } from './names.js';
import { taskQueues } from './task-queues.js';

const activities = () =>
  proxyActivities<DreamActivities>({
    taskQueue: taskQueues().analysis,
    priority: PRIORITY.dream,
    summary: 'Propose changes, and test them on recorded calls',
    startToCloseTimeout: '2h',
    heartbeatTimeout: '15m',
    // A retry would spend the cap again, and the Schedule's next run is retry enough.
    retry: { maximumAttempts: 1 },
  });

/** Started by a Schedule. It stores candidates, and publishes nothing. */
export const dream = (request: DreamRequest) => activities().dreamOfFlow(request);
