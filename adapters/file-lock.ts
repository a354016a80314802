import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';
import { retry } from './retry.js';

export type Unlock = () => void;
type Mode = 'exclusive' | 'shared';

const RETRY_MS = 50;

/**
 * A lock that the operating system gives up when its holder dies, so none is ever stale. Node has no `flock`;
 * an open transaction on an empty SQLite file is the same thing.
 */
export function tryLock(path: string, mode: Mode): Unlock | undefined {
  mkdirSync(dirname(path), { recursive: true });
  const file = new Libsql(path, { timeout: 0 });
  try {
    file.exec(mode === 'exclusive' ? 'begin exclusive' : 'begin; select count(*) from sqlite_master');
  } catch (error) {
    file.close();
    if (error instanceof Libsql.SqliteError && error.code.startsWith('SQLITE_BUSY')) return undefined;
    throw error;
  }
  return () => {
    if (!file.open) return;
    file.exec('rollback');
    file.close();
  };
}

export function waitForLock(path: string, mode: Mode, timeoutMs: number): Promise<Unlock> {
  const held = new Error(`Another process has held ${path} for over ${timeoutMs / 1000} s.`);
  const lock = () => tryLock(path, mode) ?? Promise.reject(held);
  return retry(lock, { everyMs: RETRY_MS, timeoutMs, when: (error) => error === held });
}

export function isLocked(path: string): boolean {
  const unlock = tryLock(path, 'exclusive');
  unlock?.();
  return !unlock;
}
