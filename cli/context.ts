import { join } from 'node:path';
import type { Command } from 'commander';
import type { DatabaseCheck } from '../adapters/database/database.js';
import { createLogger, type Logger } from '../adapters/logger.js';
import { secretFile } from '../adapters/secret-file.js';
import type { SpeechThreads } from '../adapters/speech/threads/threads.js';
import { messageOf, UserError } from '../adapters/user-error.js';
import { openVault } from '../adapters/vault.js';
import type { Tokens } from '../console/api/access.js';
import { CARRIERS } from './carriers.js';
import { type Config, loadConfig } from './config.js';
import { withCause } from './disk.js';
import { modelSetup } from './model-apis.js';
import { logProgressWith } from './progress.js';
import { repeat } from './services/repeat.js';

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

/** What is given in `shared` outlives the context, which does not close it. */
export function createContext(config: Config, logger: Logger, shared: { speechThreads?: SpeechThreads } = {}) {
  const { dataDir, projectDir, env } = config;
  const cleanUps: (() => unknown)[] = [];
  /** Runs when the context closes, before whatever was opened earlier. */
  const defer = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);
  const closing = <T extends { close(): unknown }>(resource: T): T => {
    defer(() => resource.close());
    return resource;
  };

  const vault = once(() => openVault(dataDir, config.payloadKeys));
  async function openDatabase(check?: DatabaseCheck) {
    const { openDatabase } = await import('../adapters/database/database.js');
    try {
      return closing(openDatabase({ url: env.DATABASE_URL, dataDir }, check));
    } catch (error) {
      throw new UserError(`The database cannot be opened: ${messageOf(error)}`);
    }
  }
  const database = once(() =>
    openDatabase(async (opened) =>
      (await import('./storage-checks.js')).requireCallList(config, opened, await blobs()),
    ),
  );
  const checkKeys = once(async (): Promise<void> => (await import('./keys.js')).requireKeys(context));
  const blobs = once(async () =>
    (await import('../adapters/blobs/blobs.js')).openBlobs({ url: env.RIFF_BLOBS, dataDir, env }),
  );
  const releases = once(async () => (await import('../adapters/database/releases.js')).releaseStore(await database()));
  const versions = once(async () => {
    const { openVersions } = await import('../preflow/versions.js');
    // Commands that only speak or listen never hold a version, and so make no database.
    const hold = async (keys: string[]) =>
      (await import('../adapters/database/blob-uses.js')).blobUses(await database()).hold(keys);
    return openVersions({ blobs: await blobs(), uses: { hold }, dataDir, projectDir });
  });
  const speech = once(async () => {
    const { createSpeech } = await import('../adapters/speech/speech.js');
    const { loadHostedEngines } = await import('../adapters/speech/hosted.js');
    const { openSpeechThreads } = await import('../adapters/speech/threads/threads.js');
    const threads =
      shared.speechThreads ?? closing(openSpeechThreads({ recognisers: config.speech.recogniser_threads, logger }));
    const hosted = await loadHostedEngines(modelSetup(config, env));
    const { folderOf } = await versions();
    return createSpeech({ settings: config.speech, hosted, threads, blobs: await blobs(), folderOf, logger });
  });
  const catalog = once(async () => {
    const { openCatalog } = await import('../preflow/catalog.js');
    const parts = { releases: await releases(), versions: await versions(), clips: (await speech()).clips };
    return closing(await openCatalog({ ...parts, numbers: config.numbers, config: config.config, logger }));
  });

  async function explainTemporal(error: unknown): Promise<never> {
    throw (await import('./storage-checks.js')).damagedTemporal(config) ?? error;
  }

  /** The server in TEMPORAL_ADDRESS, else this data folder's embedded one, which is started if need be. */
  const temporal = once(async () =>
    closing(await (await import('./temporal.js')).openTemporal(config, logger, await blobs()).catch(explainTemporal)),
  );

  const context = {
    config,
    dataDir,
    logger,
    /** Whatever uses `vault` waits for this first, since a key file that is missing would be made anew. */
    checkKeys,
    get vault() {
      return vault();
    },
    tokens: once(() => tokensOf(config)),
    database,
    /** For mending one that has lost its calls, which `database` refuses to query. */
    uncheckedDatabase: () => openDatabase(),
    blobs,
    storage: async () => ({ database: await database(), blobs: await blobs() }),
    releases,
    versions,
    speech,
    catalog,
    telephony: once(async () => (await import('../adapters/carriers/telephony.js')).openTelephony(CARRIERS, config)),
    models: once(async () =>
      (await import('../adapters/models/language-models.js')).createLanguageModels(modelSetup(config, env)),
    ),
    /** Runs tools against the real database. */
    tools: once(async () => {
      const { createToolRunner } = await import('../adapters/tools/runner.js');
      await checkKeys();
      return createToolRunner({ database: await database(), vault: vault(), logger, env });
    }),
    temporal,
    /** As `temporal`, once it answers. */
    async reachTemporal(timeoutMs?: number) {
      await (await import('./temporal.js')).reachTemporal(await temporal(), logger, timeoutMs);
      return temporal();
    },
    /** The newest `riff dev` or `riff gateway` on this data folder. */
    running: async () => (await import('./running.js')).findRunning(dataDir)[0],
    defer,
    /** Repeats `work` until the context closes. */
    repeat: (work: () => Promise<void>, everyMs: number, failure: string) =>
      defer(repeat(work, everyMs, logger, failure)),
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
  return context;
}

/** Runs a command's work, then closes all that it opened. Services log JSON unless a person is watching. */
export async function withContext<T>(command: Command, work: (context: Context) => Promise<T>): Promise<T> {
  const { data, config: file } = command.optsWithGlobals<{ data: string; config?: string }>();
  const config = loadConfig({ dataDir: data, file, near: command.args[0] });
  const isService = ['worker', 'gateway'].includes(command.name());
  const format = config.env.RIFF_LOG_FORMAT || (isService && !process.stderr.isTTY ? 'json' : 'text');
  const context = createContext(config, createLogger({ level: config.logLevel, readable: format !== 'json' }));
  if (format === 'json') logProgressWith((text) => context.logger.info(text));
  try {
    return await work(context);
  } catch (error) {
    throw withCause(error, config);
  } finally {
    await context.close();
  }
}

type PartName = { [Name in keyof Context]: Context[Name] extends () => Promise<object> ? Name : never }[keyof Context];
type Parts = { [Name in PartName]: Awaited<ReturnType<Context[Name]>> };

/** Opens these parts of the context side by side. */
export async function openParts<Name extends PartName>(context: Context, ...names: Name[]): Promise<Pick<Parts, Name>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await context[name]()])));
}
