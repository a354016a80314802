import { proxyActivities } from '@temporalio/workflow';
import type { DreamActivities, DreamRequest } from '../activities/types.js';

const { dreamOfFlow } = proxyActivities<DreamActivities>({
  summary: 'Propose changes, and test them on recorded calls',
  startToCloseTimeout: '2h',
  heartbeatTimeout: '15m',
  // A retry would spend the cap again, and the Schedule's next run is retry enough.
  retry: { maximumAttempts: 1 },
});

/** Started by a Schedule. It stores candidates, and publishes nothing. */
export const dream = (request: DreamRequest) => dreamOfFlow(request);
