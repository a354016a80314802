import { proxyActivities } from '@temporalio/workflow';
import type { RetentionActivities } from '../activities/types.js';

/** Started by a Schedule. Whatever one run leaves, the next one finds. */
export function retention(): ReturnType<RetentionActivities['deleteExpiredCalls']> {
  return proxyActivities<RetentionActivities>({
    summary: 'Delete calls past their retention',
    startToCloseTimeout: '6h',
    heartbeatTimeout: '2m',
    retry: { maximumAttempts: 3 },
  }).deleteExpiredCalls();
}
