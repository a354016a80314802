import { heartbeat } from '@temporalio/activity';
import { deleteExpired } from '../postflow/privacy/retention.js';
import type { Stores } from '../postflow/privacy/stores.js';

export function createRetentionActivities({ days, ...stores }: Stores & { days: number | undefined }) {
  return {
    deleteExpiredCalls: async () => (days === undefined ? null : deleteExpired(stores, days, Date.now(), heartbeat)),
  };
}

export type RetentionActivities = ReturnType<typeof createRetentionActivities>;
