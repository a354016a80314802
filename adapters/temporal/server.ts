import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withFile } from '../database/sqlite-damage.js';
import { waitForTemporal } from './client.js';

/** It takes about 2 s on an idle machine. */
const START_TIMEOUT_MS = 90_000;
/** It keeps nothing only in memory, so there is no harm in killing it after a short grace. */
const STOP_GRACE_MS = 1500;
const STOP_TIMEOUT_MS = 10_000;

export interface ServerOptions {
  binary: string;
  /** Holds the server's database and log. */
  folder: string;
  port: number;
  /** Absent: no UI. */
  uiPort?: number;
  keywordAttributes: readonly string[];
  /** More of the server's dynamic configuration, each written KEY=VALUE. */
  dynamicConfig?: readonly string[];
}

export const databaseFile = (folder: string): string => join(folder, 'temporal.db');
const logFile = (folder: string) => join(folder, 'server.log');

function argumentsFor({ folder, port, uiPort, keywordAttributes, dynamicConfig = [] }: ServerOptions): string[] {
  return [
    ...['server', 'start-dev', '--ip', '127.0.0.1', '--port', String(port), '--db-filename', databaseFile(folder)],
    ...(uiPort === undefined ? ['--headless'] : ['--ui-port', String(uiPort)]),
    // With SQLite's default journal, every input of a call would wait for the disk.
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
    // An erased caller would otherwise stay readable in freed pages, and in the tail of a log that is being reused.
    ...['--sqlite-pragma', 'secure_delete=ON', '--sqlite-pragma', 'journal_size_limit=0'],
    // `emptyLog` takes the write lock for a moment.
    ...['--sqlite-pragma', 'busy_timeout=5000'],
    // The default lets any timer fire a second late, the one that moves a call off a dead worker included.
    ...['--dynamic-config-value', 'history.timerProcessorMaxTimeShift="100ms"'],
    // A closed run can be deleted only once these queues have saved their place, by default every 30 s.
    ...['transfer', 'visibility'].flatMap((queue) => [
      '--dynamic-config-value',
      `history.${queue}ProcessorUpdateAckInterval="2s"`,
    ]),
    ...dynamicConfig.flatMap((setting) => ['--dynamic-config-value', setting]),
    ...keywordAttributes.flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
  ];
}

/** Starts the server in a process group of its own, so that Ctrl-C reaches it only after its users have finished. */
export async function spawnServer(options: ServerOptions): Promise<number> {
  mkdirSync(options.folder, { recursive: true });
  const log = openSync(logFile(options.folder), 'w');
  // Its heap is small and its garbage plentiful, so collecting less often trades a little memory for much CPU.
  const env = { GOGC: '400', ...process.env };
  const child = spawn(options.binary, argumentsFor(options), { detached: true, env, stdio: ['ignore', log, log] });
  closeSync(log);
  child.unref();
  await once(child, 'spawn');
  if (child.pid === undefined) throw new Error(`${options.binary} did not start.`);
  return child.pid;
}

function commandLine(pid: number): string {
  try {
    if (existsSync('/proc/self/cmdline')) return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    return execFileSync('ps', ['-ww', '-p', String(pid), '-o', 'args='], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

/** Process ids are reused, so one counts as this folder's server only while its command line says so. */
export const isServerRunning = (pid: number, folder: string): boolean =>
  commandLine(pid).includes(databaseFile(folder));

export async function waitUntilServing(pid: number, folder: string, port: number): Promise<void> {
  const isRunning = () => isServerRunning(pid, folder);
  try {
    await waitForTemporal({ address: `127.0.0.1:${port}`, namespace: 'default' }, START_TIMEOUT_MS, isRunning);
  } catch (error) {
    if (isRunning()) throw error;
    const lastWords = readFileSync(logFile(folder), 'utf8').trim().split('\n').slice(-5).join('\n');
    throw new Error(`it exited. The end of ${logFile(folder)}:\n${lastWords}`);
  }
}

export async function stopServer(pid: number, folder: string, graceMs = STOP_GRACE_MS): Promise<void> {
  const startedAt = Date.now();
  if (graceMs > 0 && isServerRunning(pid, folder)) process.kill(pid, 'SIGTERM');
  while (isServerRunning(pid, folder) && Date.now() - startedAt < STOP_TIMEOUT_MS) {
    if (Date.now() - startedAt >= graceMs) killServer(pid, folder);
    await sleep(25);
  }
}

export function killServer(pid: number, folder: string): void {
  try {
    if (isServerRunning(pid, folder)) process.kill(pid, 'SIGKILL');
  } catch {
    // It exited between the look and the signal.
  }
}

/**
 * The server overwrites what it deletes, but only in its write-ahead log, which also has the pages as they were.
 * This moves the log into the file and empties it. It is safe beside a running server. False if that was too busy.
 */
export function emptyLog(folder: string): boolean {
  if (!existsSync(databaseFile(folder))) return true;
  return withFile(databaseFile(folder), 'rw', (file) => {
    // This does the copying without holding up the server's writes.
    file.exec('pragma wal_checkpoint(passive)');
    return file.prepare('pragma wal_checkpoint(truncate)').raw().all().flat()[0] === 0;
  });
}

/** Drops what a server that did not overwrite has left in the file's free space. No server may be running. */
export function dropFreedBytes(folder: string): boolean {
  if (!existsSync(databaseFile(folder))) return true;
  withFile(databaseFile(folder), 'rw', (file) => {
    // Temporal's schema has JSON paths in double quotes, which this SQLite cannot copy. Single ones mean the same.
    file.exec('pragma writable_schema = on');
    const tables = file.prepare(`select name, sql from sqlite_master where sql like '%"$.%'`).all();
    for (const { name, sql } of tables as { name: string; sql: string }[])
      file.prepare('update sqlite_master set sql = ? where name = ?').run(sql.replaceAll(/"(\$\.\w+)"/g, "'$1'"), name);
    file.exec('pragma writable_schema = reset; vacuum');
  });
  return emptyLog(folder);
}
