import type { Client } from '@temporalio/client';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import type { Carrier } from '../../adapters/carriers/telnyx/carrier.js';
import type { Database } from '../../adapters/database/topic.js';
import type { Logger } from '../../adapters/logger.js';
import type { TaskQueues } from '../../workflows/names.js';

export interface RecoveryDependencies {
  client: Client;
  queues: TaskQueues;
  database: Database;
  blobs: Blobs;
  carrier: Pick<Carrier, 'hangUp' | 'stopStream'> | undefined;
  logger: Logger;
}
