import type { Logger } from '../adapters/logger.js';
import { deleteExpired } from '../postflow/privacy/retention.js';
import type { Stores } from '../postflow/privacy/stores.js';
import type { Prepared } from '../postflow/storage/in-use.js';
import { prune } from '../postflow/storage/prune.js';
import { withHeartbeat } from './heartbeat.js';

type Dependencies = Stores & Prepared & { logger: Logger; retentionDays: number | undefined };

export function createCleanupActivities({ logger, retentionDays: days, ...parts }: Dependencies) {
  return {
    deleteExpiredCalls: async () =>
      days === undefined ? null : withHeartbeat(() => deleteExpired(parts, days, Date.now())),

    async pruneUnused() {
      const { versions, clips, erasedAgain, heldBack } = await withHeartbeat(() => prune(parts));
      for (const reason of heldBack) logger.warn({ reason }, 'Not all that looks unused was deleted');
      // The history outlives this run, so it gets no erased call's id.
      return { versions, clips, erasedAgain: erasedAgain.length };
    },
  };
}
