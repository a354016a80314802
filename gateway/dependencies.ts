import type { Client } from '@temporalio/client';
import type { Blobs } from '../adapters/blobs/blobs.js';
import type { Catalog } from '../adapters/catalog/types.js';
import type { Database } from '../adapters/database/database.js';
import type { Logger } from '../adapters/logger.js';
import type { LanguageModels } from '../adapters/models/types.js';
import type { Speech } from '../adapters/speech/types.js';
import type { TelephonySettings } from '../adapters/telnyx/config.js';
import type { Vault } from '../engine/sealed.js';
import type { GatewayConfig } from './config.js';

export interface GatewayDependencies {
  config: GatewayConfig;
  telephony: TelephonySettings;
  client: Client;
  /** The task queue of live calls. */
  taskQueue: string;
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
