import { setTimeout as sleep } from 'node:timers/promises';
import { callStore } from '../adapters/database/calls.js';
import { UsageError, UserError } from '../adapters/user-error.js';
import { type Archive, openArchive } from '../postflow/archive/archive.js';
import { isCallId } from '../postflow/archive/files.js';
import type { Evidence } from '../postflow/archive/types.js';
import type { Context } from './context.js';

/** A call is archived a moment after it ends, which a script that has just made one should not have to know. */
const ARCHIVE_WAIT_MS = 15_000;
const LOOK_EVERY_MS = 250;

/** The call that a CALL argument names: its id, its workflow's id, or `last`. */
export async function findCall(context: Context, name: string): Promise<{ archive: Archive; evidence: Evidence }> {
  const database = await context.database();
  const archive = openArchive({ blobs: await context.blobs(), database });
  const calls = callStore(database);
  const named = await archive.read(name);
  if (named) return { archive, evidence: named };

  const id = name === 'last' ? (await calls.list({ limit: 1 })).calls[0]?.id : name.replace(/^call-/, '');
  const missing = new UsageError(`There is no call "${name}" in ${context.dataDir}. \`riff calls\` lists them.`);
  if (id === undefined || !isCallId(id)) throw missing;
  for (const giveUpAt = Date.now() + ARCHIVE_WAIT_MS; ; await sleep(LOOK_EVERY_MS)) {
    const listed = await calls.get(id);
    const evidence = await archive.read(id);
    if (evidence) return { archive, evidence };
    if (!listed) throw missing;
    if (listed.outcome !== null) throw new UserError(`The archive of call ${id} is missing from ${context.dataDir}.`);
    if (Date.now() > giveUpAt)
      throw new UserError(`Call ${id} is not archived yet: it is still live, or no worker is running.`);
  }
}
