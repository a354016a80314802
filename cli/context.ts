import { join } from 'node:path';
import type { Command } from 'commander';
import { createLogger, type Logger } from '../adapters/logger.js';
import { secretFile } from '../adapters/secret-file.js';
import { messageOf, UserError } from '../adapters/user-error.js';
import { openVault } from '../adapters/vault.js';
import type { Tokens } from '../console/api/access.js';
import { type Config, loadConfig } from './config.js';
import { logProgressWith } from './progress.js';

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

function tokensOf({ env, dataDir }: Config): Tokens {
  const [operator, readOnly] = [env.RIFF_TOKEN?.trim(), env.RIFF_READ_TOKEN?.trim()];
  if (/\s/.test(`${operator}${readOnly}`)) throw new UserError('RIFF_TOKEN and RIFF_READ_TOKEN cannot hold spaces.');
  if (operator && operator === readOnly) throw new UserError('RIFF_READ_TOKEN must differ from RIFF_TOKEN.');
  return { operator: operator || secretFile(join(dataDir, 'token')), readOnly: readOnly || undefined };
}

/** What commands share. Each part is loaded and opened on first use, so a command pays only for what it touches. */
export type Context = ReturnType<typeof createContext>;

export function createContext(config: Config, logger: Logger) {
  const { dataDir, projectDir, env } = config;
  const cleanUps: (() => unknown)[] = [];
  /** Runs when the context closes, before whatever was opened earlier. */
  const defer = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);
  const closing = <T extends { close(): unknown }>(resource: T): T => {
    defer(() => resource.close());
    return resource;
  };

  const vault = once(() => openVault(dataDir, config.payloadKeys));
  const database = once(async () => {
    const { openDatabase } = await import('../adapters/database/database.js');
    try {
      return closing(openDatabase({ url: env.DATABASE_URL, dataDir }));
    } catch (error) {
      throw new UserError(`The database cannot be opened: ${messageOf(error)}`);
    }
  });
  const blobs = once(async () =>
    (await import('../adapters/blobs/blobs.js')).openBlobs({ url: env.RIFF_BLOBS, dataDir, env }),
  );
  const releases = once(async () => (await import('../adapters/database/releases.js')).releaseStore(await database()));
  const versions = once(async () =>
    (await import('../adapters/catalog/versions.js')).openVersions({ blobs: await blobs(), dataDir, projectDir }),
  );
  const speech = once(async () => {
    const { createSpeech } = await import('../adapters/speech/speech.js');
    const { folderOf } = await versions();
    return closing(createSpeech({ settings: config, env, blobs: await blobs(), folderOf, logger }));
  });
  const catalog = once(async () => {
    const { openCatalog } = await import('../adapters/catalog/catalog.js');
    const parts = { releases: await releases(), versions: await versions(), clips: (await speech()).clips };
    return closing(await openCatalog({ ...parts, numbers: config.numbers, config: config.config, logger }));
  });

  return {
    config,
    dataDir,
    logger,
    get vault() {
      return vault();
    },
    tokens: once(() => tokensOf(config)),
    database,
    blobs,
    releases,
    versions,
    speech,
    catalog,
    models: once(async () => (await import('../adapters/models/language-models.js')).createLanguageModels(config, env)),
    /** Runs tools against the real database. */
    tools: once(async () => {
      const { createToolRunner } = await import('../adapters/tools/runner.js');
      return createToolRunner({ database: await database(), vault: vault(), logger, env });
    }),
    /** The server in TEMPORAL_ADDRESS, else this data folder's embedded one, which is started if need be. */
    temporal: once(async () => closing(await (await import('./temporal.js')).openTemporal(config, logger))),
    /** The newest `riff dev` or `riff gateway` on this data folder. */
    running: async () => (await import('./running.js')).findRunning(dataDir)[0],
    defer,
    async close() {
      for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) {
        try {
          await cleanUp();
        } catch (err) {
          logger.warn({ err }, 'Something did not close cleanly');
        }
      }
    },
  };
}

/** The configuration that a command's `--data`, `--config` and FLOW argument select. */
export function configOf(command: Command): Config {
  const { data, config } = command.optsWithGlobals<{ data: string; config?: string }>();
  return loadConfig({ dataDir: data, file: config, near: command.args[0] });
}

/** Runs a command's work, then closes all that it opened. Services log JSON unless a person is watching. */
export async function withContext<T>(command: Command, work: (context: Context) => Promise<T>): Promise<T> {
  const config = configOf(command);
  const isService = ['worker', 'gateway'].includes(command.name());
  const format = config.env.RIFF_LOG_FORMAT || (isService && !process.stderr.isTTY ? 'json' : 'text');
  const context = createContext(config, createLogger({ level: config.logLevel, readable: format !== 'json' }));
  if (format === 'json') logProgressWith((text) => context.logger.info(text));
  try {
    return await work(context);
  } finally {
    await context.close();
  }
}
