import { hash } from 'node:crypto';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Blobs } from '../adapters/blobs/blobs.js';
import type { Logger } from '../adapters/logger.js';
import { secretFile } from '../adapters/secret-file.js';
import { ownVersion } from '../adapters/temporal/builds.js';
import { createClient, registerKeywords, waitForTemporal } from '../adapters/temporal/client.js';
import { joinEmbedded } from '../adapters/temporal/embedded.js';
import { type TemporalSettings, temporalSettings } from '../adapters/temporal/settings.js';
import { messageOf, UserError } from '../adapters/user-error.js';
import { SEARCH_ATTRIBUTES } from '../workflows/messages.js';
import { taskQueuesNamed } from '../workflows/names.js';
import type { Config } from './config.js';
import { withProgress } from './progress.js';
import { findRunning } from './running.js';

export type Temporal = Awaited<ReturnType<typeof openTemporal>>;

const COMMAND_WAIT_MS = 10_000;

const KEYWORD_ATTRIBUTES = Object.values(SEARCH_ATTRIBUTES).map((key) => key.name);

/** Processes that share no database must share no tasks, so each data folder on a shared server has its own queues. */
function taskQueueName({ env, dataDir }: Config, isEmbedded: boolean): string {
  if (env.RIFF_TASK_QUEUE) return env.RIFF_TASK_QUEUE;
  if (isEmbedded || env.DATABASE_URL) return 'riff';
  const folderId = secretFile(join(dataDir, 'folder.id'));
  return `riff-${hash('sha256', folderId).slice(0, 8)}`;
}

/** A server that Riff does not run: named by the environment, or used by a `dev` on this data folder. */
export function externalTemporal({ env, dataDir }: Config): TemporalSettings | undefined {
  const found = env.TEMPORAL_ADDRESS ? undefined : findRunning(dataDir)[0]?.temporal;
  return temporalSettings(
    found ? { ...env, TEMPORAL_ADDRESS: found.address, TEMPORAL_NAMESPACE: found.namespace } : env,
  );
}

/** A signal's default action skips exit handlers, and the embedded server's is what stops it. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    if (process.listenerCount(signal) > 0) continue;
    process.on(signal, () => process.listenerCount(signal) === 1 && process.exit(128 + constants.signals[signal]));
  }
}

async function locate(config: Config, logger: Logger) {
  const { dataDir, env } = config;
  const external = externalTemporal(config);
  if (external) return { settings: external, uiUrl: env.TEMPORAL_UI_URL?.replace(/\/+$/, '') || undefined };
  exitOnSignals();
  const keywordAttributes = KEYWORD_ATTRIBUTES;
  const embedded = await joinEmbedded({ dataDir, env, logger, keywordAttributes, progress: withProgress });
  const settings: TemporalSettings = { address: embedded.address, namespace: 'default' };
  return { settings, uiUrl: embedded.uiUrl, embedded };
}

export async function openTemporal(config: Config, logger: Logger, blobs: Blobs) {
  const { settings, uiUrl, embedded } = await locate(config, logger);
  const isEmbedded = embedded !== undefined;
  const client = createClient(settings, config.payloadKeys, blobs);
  const queues = taskQueuesNamed(findRunning(config.dataDir)[0]?.taskQueue ?? taskQueueName(config, isEmbedded));
  return {
    client,
    queues,
    /** The build that this process's calls are pinned to. */
    version: ownVersion(queues),
    settings,
    isEmbedded,
    uiUrl,
    /** Takes what the embedded server has deleted off the disk. False if that could not be done, as for any other server. */
    clearDeleted: () => embedded?.clearDeleted() ?? false,
    async close() {
      await client.connection.close();
      await embedded?.leave();
    },
  };
}

/** Waits for a server that Riff does not run, and gives it the search attributes that calls are started with. */
export async function reachTemporal(temporal: Temporal, logger: Logger, timeoutMs = COMMAND_WAIT_MS): Promise<void> {
  if (temporal.isEmbedded) return;
  const { address, namespace } = temporal.settings;
  try {
    await withProgress(`Waiting for Temporal at ${address}`, () => waitForTemporal(temporal.settings, timeoutMs));
  } catch (error) {
    throw new UserError(
      `Temporal at ${address} (namespace ${namespace}) does not answer: ${messageOf(error)}\n` +
        'Check the TEMPORAL_ variables, or unset TEMPORAL_ADDRESS to use the embedded server.',
    );
  }
  await registerKeywords(temporal.client, KEYWORD_ATTRIBUTES).catch((err: unknown) =>
    logger.warn({ err, needed: KEYWORD_ATTRIBUTES }, 'Could not check that these Keyword search attributes exist'),
  );
}
