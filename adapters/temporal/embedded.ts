import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DamageError } from '../damage.js';
import { isLocked, tryLock, type Unlock, waitForLock } from '../file-lock.js';
import type { Logger } from '../logger.js';
import { freePort } from '../ports.js';
import { messageOf, UserError } from '../user-error.js';
import { type Progress, temporalBinary } from './binary.js';
import {
  dropFreedBytes,
  emptyLog,
  isServerRunning,
  killServer,
  spawnServer,
  stopServer,
  waitUntilServing,
} from './server.js';

/** Whoever holds the lock may be installing the binary. */
const TURN_TIMEOUT_MS = 11 * 60_000;
const WATCH_EVERY_MS = 2000;

/** `temporal/server.json` in the data folder. It outlives the server, so that links to the UI survive a restart. */
interface ServerRecord {
  format: 1;
  pid: number;
  port: number;
  uiPort: number;
  /** Absent if the file's free space may hold what was deleted. */
  overwrites?: boolean;
}

export interface EmbeddedOptions {
  dataDir: string;
  env: NodeJS.ProcessEnv;
  keywordAttributes: readonly string[];
  logger: Logger;
  progress: Progress;
}

const folderIn = (dataDir: string) => join(dataDir, 'temporal');

function readRecord(folder: string): ServerRecord | undefined {
  const path = join(folder, 'server.json');
  try {
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
  } catch (error) {
    const fix = 'It holds only ports and a process id. Stop any Temporal server of this data folder, and delete it.';
    throw new DamageError(`${path} cannot be read: ${messageOf(error)}`, fix);
  }
}

function writeRecord(folder: string, record: ServerRecord): void {
  writeFileSync(join(folder, 'server.json.draft'), JSON.stringify(record));
  renameSync(join(folder, 'server.json.draft'), join(folder, 'server.json'));
}

export function isEmbeddedRunning(dataDir: string): boolean {
  const record = readRecord(folderIn(dataDir));
  return record !== undefined && isServerRunning(record.pid, folderIn(dataDir));
}

/** A full disk or a damaged file is reported by whatever needs it, and must not stop a start or a stop here. */
function tryClearing(logger: Logger, clear: () => boolean): boolean {
  try {
    return clear();
  } catch (err) {
    logger.warn({ err }, "Deleted workflows could not be cleared from Temporal's file");
    return false;
  }
}

/** The folder's server: the one that runs, even if whoever started it was killed, else a new one. */
async function ensureServer(options: EmbeddedOptions): Promise<ServerRecord> {
  const { dataDir, env, keywordAttributes, progress, logger } = options;
  const folder = folderIn(dataDir);
  const last = readRecord(folder);
  if (last && isServerRunning(last.pid, folder)) {
    try {
      await waitUntilServing(last.pid, folder, last.port);
      return last;
    } catch {
      await stopServer(last.pid, folder, 0);
    }
  }
  const binary = await temporalBinary(env, progress);
  return progress('Starting Temporal', async () => {
    const [port, uiPort] = await Promise.all([freePort(last?.port), freePort(last?.uiPort)]);
    const overwrites = last?.overwrites || tryClearing(logger, () => dropFreedBytes(folder));
    const pid = await spawnServer({ binary, folder, port, uiPort, keywordAttributes });
    const record: ServerRecord = { format: 1, pid, port, uiPort, overwrites };
    writeRecord(folder, record);
    await waitUntilServing(pid, folder, port).catch((error: unknown) => {
      throw new UserError(`The Temporal server (${binary}) did not start: ${messageOf(error)}`);
    });
    return record;
  });
}

/** Every process that uses a data folder shares one Temporal server, and any of them restarts it if it dies. */
export async function joinEmbedded(options: EmbeddedOptions) {
  const folder = folderIn(options.dataDir);
  const [turnLock, usersLock] = [join(folder, 'turn.lock'), join(folder, 'users.lock')];
  let stopUsing: Unlock = () => {};
  let watch: NodeJS.Timeout | undefined;
  let hasLeft = false;
  /** Takes what Temporal has deleted off the disk. False if that could not be done now. */
  const clearDeleted = () => tryClearing(options.logger, () => emptyLog(folder));

  async function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const unlock = await waitForLock(turnLock, 'exclusive', TURN_TIMEOUT_MS);
    return work().finally(unlock);
  }

  /** Gives up this process's share, and returns the server's id if no one else has one. */
  function abandonedServer(): number | undefined {
    stopUsing();
    return isLocked(usersLock) ? undefined : readRecord(folder)?.pid;
  }

  function leaveAtExit(): void {
    const pid = abandonedServer();
    if (pid) killServer(pid, folder);
  }

  /** The last process to leave stops the server. */
  async function leave(): Promise<void> {
    hasLeft = true;
    clearTimeout(watch);
    await inTurn(async () => {
      const pid = abandonedServer();
      if (!pid) return;
      await stopServer(pid, folder);
      clearDeleted();
    });
    process.off('exit', leaveAtExit);
  }

  async function keepAlive(): Promise<void> {
    if (!isEmbeddedRunning(options.dataDir)) {
      options.logger.warn('The Temporal server has stopped; starting it again');
      await inTurn(async () => hasLeft || ensureServer(options)).catch((err: unknown) =>
        options.logger.error({ err }, 'The Temporal server could not be started again'),
      );
    }
    if (!hasLeft) watch = setTimeout(keepAlive, WATCH_EVERY_MS).unref();
  }

  try {
    const { port, uiPort } = await inTurn(() => {
      stopUsing = tryLock(usersLock, 'shared') ?? stopUsing;
      process.on('exit', leaveAtExit);
      return ensureServer(options);
    });
    watch = setTimeout(keepAlive, WATCH_EVERY_MS).unref();
    return { address: `127.0.0.1:${port}`, uiUrl: `http://127.0.0.1:${uiPort}`, clearDeleted, leave };
  } catch (error) {
    await leave();
    throw error;
  }
}
