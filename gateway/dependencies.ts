import type { Blobs } from '../adapters/blobs/blobs.js';
import type { Telephony } from '../adapters/carriers/telephony.js';
import type { Database } from '../adapters/database/database.js';
import type { Logger } from '../adapters/logger.js';
import type { LanguageModels } from '../adapters/models/types.js';
import type { Peers } from '../adapters/peers.js';
import type { Speech } from '../adapters/speech/types.js';
import type { Deployment } from '../adapters/temporal/builds.js';
import type { Vault } from '../engine/sealed.js';
import type { Catalog } from '../preflow/catalog.js';
import type { CallWorkflows } from './call-workflows.js';
import type { GatewayConfig } from './config.js';
import type { Metrics } from './metrics.js';
import type { RecordingQueue } from './recording-queue.js';

export interface GatewayDependencies extends Deployment {
  config: GatewayConfig;
  telephony: Telephony;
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

/** What all of a gateway's calls share. */
export interface CallServices extends GatewayDependencies {
  workflows: CallWorkflows;
  recordings: RecordingQueue;
  metrics: Metrics;
  lingerMs(): number;
}
