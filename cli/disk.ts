import {
  DamageError,
  diskFull,
  FREE_SPACE,
  FULL_BELOW_BYTES,
  freeBytes,
  LOW_BELOW_BYTES,
  saysDiskIsFull,
} from '../adapters/damage.js';
import { messageOf, UsageError, UserError } from '../adapters/user-error.js';
import type { Config } from './config.js';

/** The folders on this machine that Riff writes to. */
function localFolders({ dataDir, env: { RIFF_BLOBS: blobs } }: Config): string[] {
  return blobs && !blobs.includes('://') ? [dataDir, blobs] : [dataDir];
}

export const fullDisk = (config: Config): DamageError | undefined =>
  localFolders(config).flatMap((folder) => (freeBytes(folder) < FULL_BELOW_BYTES ? [diskFull(folder)] : []))[0];

/** Says how much is free, or throws if that is little. */
export function checkFreeSpace(config: Config): string {
  const full = fullDisk(config);
  if (full) throw full;
  const free = localFolders(config).map((folder) => {
    const bytes = freeBytes(folder);
    if (bytes >= LOW_BELOW_BYTES) return `${(bytes / 1e9).toFixed(1)} GB for ${folder}`;
    throw new DamageError(
      `The disk that holds ${folder} is nearly full: ${Math.round(bytes / 1e6)} MB is free.`,
      FREE_SPACE,
    );
  });
  return `${free.join(', ')}.`;
}

/** On a full disk anything may fail, and mostly in other words. */
export function withCause(error: unknown, config: Config): unknown {
  if (error instanceof DamageError || error instanceof UsageError) return error;
  const full = fullDisk(config);
  if (full) return error instanceof UserError ? new DamageError(`${error.message}\n${full.problem}`, full.fix) : full;
  return saysDiskIsFull(error) ? new DamageError(`A disk is full: ${messageOf(error)}`, FREE_SPACE) : error;
}
