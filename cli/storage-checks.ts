import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { DamageError } from '../adapters/damage.js';
import { databaseFile } from '../adapters/database/database.js';
import { corruptionIn, SET_ASIDE } from '../adapters/database/sqlite-damage.js';
import type { Database } from '../adapters/database/topic.js';
import { isCallListLost, lostCallList } from '../postflow/storage/call-list.js';
import type { Config } from './config.js';

export const sqliteFileOf = ({ env, dataDir }: Config) => databaseFile({ url: env.DATABASE_URL, dataDir });

/** Rejects if the database has lost the calls whose archives lie beside it. */
export async function requireCallList(config: Config, database: Database, blobs: Blobs): Promise<void> {
  if (await isCallListLost(database, blobs)) throw lostCallList(sqliteFileOf(config));
}

/** Damaged databases that `riff reindex` has set aside. They hold callers' data that nothing can delete in part. */
export function databasesSetAside(config: Config): string[] {
  const file = sqliteFileOf(config);
  if (!file || !existsSync(dirname(file))) return [];
  const names = readdirSync(dirname(file)).filter((name) => name.startsWith(basename(file) + SET_ASIDE));
  return names.map((name) => join(dirname(file), name));
}

export function damagedTemporal({ dataDir }: Config): DamageError | undefined {
  const folder = join(dataDir, 'temporal');
  const reason = corruptionIn(join(folder, 'temporal.db'));
  if (!reason) return undefined;
  return new DamageError(
    `Temporal's database ${join(folder, 'temporal.db')} is damaged: ${reason}.`,
    `Stop Riff and restore ${folder} from a backup. With none, delete that folder: archives and releases stay, and the promises that "riff actions list" shows as waiting must be kept by hand.`,
  );
}
