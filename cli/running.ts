import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, waitForLock } from '../adapters/file-lock.js';

/** What a `riff dev` or `riff gateway` leaves in the data folder for other commands, as `running/PORT.json`. */
export interface Running {
  format: 1;
  command: 'dev' | 'gateway';
  pid: number;
  startedAt: number;
  url: string;
  token: string;
  /** Absent when it uses the embedded server. Credentials are never written. */
  temporal?: { address: string; namespace: string };
  taskQueue: string;
}

/** Only another process's glance at the lock can be in the way. */
const LOCK_TIMEOUT_MS = 5000;

/** Says that this process serves, until the function that it returns is called or the process dies. */
export async function announce(dataDir: string, running: Running): Promise<() => void> {
  const base = join(dataDir, 'running', new URL(running.url).port || '80');
  const unlock = await waitForLock(`${base}.lock`, 'shared', LOCK_TIMEOUT_MS);
  writeFileSync(`${base}.draft`, JSON.stringify(running, null, 2), { mode: 0o600 });
  renameSync(`${base}.draft`, `${base}.json`);
  return () => {
    rmSync(`${base}.json`, { force: true });
    unlock();
  };
}

/** Newest first. A file whose lock is free was left by a process that was killed. */
export function findRunning(dataDir: string): Running[] {
  const folder = join(dataDir, 'running');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json') && isLocked(join(folder, name.replace(/json$/, 'lock'))))
    .map((name): Running => JSON.parse(readFileSync(join(folder, name), 'utf8')))
    .sort((a, b) => b.startedAt - a.startedAt);
}
