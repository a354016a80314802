import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from './user-error.js';

/** Stored data that is broken or missing, with the way to mend it. Unlike an outage, it never passes by itself. */
export class DamageError extends UserError {
  override name = 'DamageError';

  constructor(
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`${problem}\n${fix}`);
  }
}

/** With less than this, SQLite and Temporal fail in ways that do not mention the disk. */
export const FULL_BELOW_BYTES = 1e6;
/** About four hours of recordings. */
export const LOW_BELOW_BYTES = 500e6;

export const FREE_SPACE =
  'Free some space on it, or enlarge it. Once there is a little, "riff prune --now" deletes unused audio and drafts, and "retention" in riff.yaml deletes old calls.';

/** On the disk that holds a path, or would hold it. */
export function freeBytes(path: string): number {
  if (!existsSync(path)) return freeBytes(dirname(path));
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}

export const diskFull = (path: string): DamageError =>
  new DamageError(`The disk that holds ${path} is full.`, FREE_SPACE);

/** In the words of the system, of SQLite and of PostgreSQL, which also reach us inside Temporal's errors. */
const SAYS_FULL = /ENOSPC|EDQUOT|no space left on device|disk is full|disk quota exceeded/i;

export const saysDiskIsFull = (error: unknown): boolean =>
  error instanceof Error && (SAYS_FULL.test(error.message) || saysDiskIsFull(error.cause));
