import type { Blobs } from '../../adapters/blobs/blobs.js';
import { DamageError } from '../../adapters/damage.js';
import { callStore } from '../../adapters/database/calls.js';
import { findings } from '../../adapters/database/findings.js';
import type { Database } from '../../adapters/database/topic.js';
import { archiveKey, callFolders } from '../archive/files.js';

export async function hasOnlyArchives(database: Database, blobs: Blobs): Promise<boolean> {
  if ((await callStore(database).list({ limit: 1 })).calls.length > 0) return false;
  for await (const id of callFolders(blobs)) if (await blobs.stat(archiveKey(id, 'manifest.json'))) return true;
  return false;
}

/** Whether the database was new or empty when it first met archives. The answer is kept, so later calls cannot hide it. */
export async function isCallListLost(database: Database, blobs: Blobs): Promise<boolean> {
  let finding = await findings(database).get('callList');
  if (!finding) {
    finding = (await hasOnlyArchives(database, blobs)) ? 'lost' : 'whole';
    await findings(database).set('callList', finding);
  }
  return finding === 'lost';
}

/** `file` is the SQLite file, if it is one. */
export const lostCallList = (file: string | undefined): DamageError =>
  new DamageError(
    file
      ? `The database ${file} was missing or empty, yet there are archived calls that it should list.`
      : 'The database in DATABASE_URL was empty, yet there are archived calls that it should list.',
    `${file ? 'Stop Riff and restore it from a backup' : 'Check DATABASE_URL, or restore the database from a backup'}. With none, run "riff reindex", which lists the calls again and says what else was lost.`,
  );
