import type { Logger } from '../adapters/logger.js';
import type { Stores } from '../postflow/privacy/stores.js';
import type { Prepared } from '../postflow/storage/in-use.js';
import { prune } from '../postflow/storage/prune.js';
import { withHeartbeat } from './heartbeat.js';

export function createPruneActivities({ logger, ...parts }: Stores & Prepared & { logger: Logger }) {
  return {
    pruneUnused: () =>
      withHeartbeat(async () => {
        const { versions, clips, erasedAgain, heldBack } = await prune(parts);
        for (const reason of heldBack) logger.warn({ reason }, 'Not all that looks unused was deleted');
        // The history outlives this run, so it gets no erased call's id.
        return { versions, clips, erasedAgain: erasedAgain.length };
      }),
  };
}

export type PruneActivities = ReturnType<typeof createPruneActivities>;
