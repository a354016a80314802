import type { Client } from '@temporalio/client';
import type { Blobs } from '../../adapters/blobs/blobs.js';
import type { Telephony } from '../../adapters/carriers/telephony.js';
import type { Database } from '../../adapters/database/topic.js';
import type { Logger } from '../../adapters/logger.js';
import type { TaskQueues } from '../../workflows/names.js';

export interface RecoveryDependencies {
  client: Client;
  queues: TaskQueues;
  database: Database;
  blobs: Blobs;
  telephony?: Telephony;
  logger: Logger;
}
