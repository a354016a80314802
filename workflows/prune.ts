import { proxyActivities } from '@temporalio/workflow';
import type { PruneActivities } from '../activities/types.js';

/** Started by a Schedule. Whatever one run leaves, the next one finds. */
export function prune(): ReturnType<PruneActivities['pruneUnused']> {
  return proxyActivities<PruneActivities>({
    summary: 'Delete unused clips and versions',
    startToCloseTimeout: '6h',
    heartbeatTimeout: '2m',
    retry: { maximumAttempts: 1 },
  }).pruneUnused();
}
