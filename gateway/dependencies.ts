import type { Client } from '@temporalio/client';
import type { WorkerDeploymentVersion } from '@temporalio/common';
import type { Blobs } from '../adapters/blobs/blobs.js';
import type { TelephonySettings } from '../adapters/carriers/telnyx/config.js';
import type { Database } from '../adapters/database/database.js';
import type { Logger } from '../adapters/logger.js';
import type { LanguageModels } from '../adapters/models/types.js';
import type { Peers } from '../adapters/peers.js';
import type { Speech } from '../adapters/speech/types.js';
import type { Vault } from '../engine/sealed.js';
import type { Catalog } from '../preflow/types.js';
import type { TaskQueues } from '../workflows/names.js';
import type { GatewayConfig } from './config.js';

export interface GatewayDependencies {
  config: GatewayConfig;
  telephony: TelephonySettings;
  client: Client;
  queues: TaskQueues;
  /** The build that this gateway's calls are pinned to. */
  version: WorkerDeploymentVersion;
  peers: Peers;
  catalog: Catalog;
  speech: Speech;
  models: LanguageModels;
  blobs: Blobs;
  database: Database;
  vault: Vault;
  logger: Logger;
  /** Whether an `Authorization` header may call any flow. */
  isOperator(authorization: string | undefined): boolean;
  /** False while the process is still starting. */
  isReady(): boolean;
}
