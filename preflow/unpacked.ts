import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** A name with a dot is a copy that is being made or deleted, which takes far less than this. */
const ABANDONED_AFTER_MS = 3_600_000;

function ignoreIfGone(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
  return undefined;
}

/** Deletes this machine's copies of the versions that are gone, and gives their names. */
export async function pruneUnpacked(
  dataDir: string,
  isGone: (version: string) => Promise<boolean>,
  dryRun = false,
): Promise<string[]> {
  const root = join(dataDir, 'unpacked');
  const isAbandoned = async (path: string) =>
    ((await stat(path).catch(ignoreIfGone))?.ctimeMs ?? 0) < Date.now() - ABANDONED_AFTER_MS;
  const pruned: string[] = [];
  for (const name of existsSync(root) ? await readdir(root) : []) {
    const path = join(root, name);
    if (!(await (name.includes('.') ? isAbandoned(path) : isGone(name)))) continue;
    pruned.push(name);
    if (dryRun) continue;
    // Renamed first, so that no process takes a half-deleted copy for a whole one.
    const aside = `${path}.${randomUUID()}`;
    await rename(path, aside).catch(ignoreIfGone);
    await rm(aside, { recursive: true, force: true });
  }
  return pruned;
}
