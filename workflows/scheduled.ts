// Workflows that Schedules start. Whatever one run leaves, the next one finds.

import type { DreamRequest } from '../activities/types.js';
import { activities } from './activities.js';
import { PRIORITY } from './names.js';

const cleanup = (summary: string, maximumAttempts: number) =>
  activities(summary, { startToCloseTimeout: '6h', heartbeatTimeout: '2m', retry: { maximumAttempts } });

export const prune = () => cleanup('Delete unused clips and versions', 1).pruneUnused();

export const retention = () => cleanup('Delete calls past their retention', 3).deleteExpiredCalls();

/** It stores candidates, and publishes nothing. */
export const dream = (request: DreamRequest) =>
  activities('Propose changes, and test them on recorded calls', {
    queue: 'analysis',
    priority: PRIORITY.dream,
    startToCloseTimeout: '2h',
    heartbeatTimeout: '15m',
    // A retry would spend the cap again, and the Schedule's next run is retry enough.
    retry: { maximumAttempts: 1 },
  }).dreamOfFlow(request);
