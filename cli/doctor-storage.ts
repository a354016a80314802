import { DamageError } from '../adapters/damage.js';
import { callStore } from '../adapters/database/calls.js';
import { versionsOf } from '../adapters/database/releases.js';
import { corruptionIn, damagedDatabase } from '../adapters/database/sqlite-damage.js';
import { isClipKey, unpackClip } from '../adapters/speech/clip.js';
import { inspectArchive, unlistedCalls } from '../postflow/archive/inspect.js';
import { readErased } from '../postflow/privacy/stores.js';
import { publishedWithoutAudio } from '../postflow/storage/in-use.js';
import { UnknownVersionError } from '../preflow/versions.js';
import type { Context } from './context.js';
import { keyProblem, reviewKeys } from './keys.js';
import { countOf, someOf } from './output.js';
import { databasesSetAside, sqliteFileOf } from './storage-checks.js';
import { strandedActions } from './stranded-actions.js';

// Each check gives a sentence on what is sound, or throws a `DamageError`.

/** `riff reindex` reads them all. */
const ARCHIVES_READ = 500;

export async function checkDatabase(context: Context): Promise<string> {
  const file = sqliteFileOf(context.config);
  const corruption = file && corruptionIn(file);
  if (corruption) throw damagedDatabase(file, corruption);
  const published = (await (await context.releases()).current()).map(({ flow }) => flow);
  const [aside] = databasesSetAside(context.config);
  return [
    `${file ? 'SQLite answers, and its file is whole' : 'PostgreSQL answers'}.`,
    `Published flows: ${published.join(', ') || 'none'}.`,
    ...(aside ? [`${aside} still holds callers' data: delete it when you no longer need it.`] : []),
  ].join(' ');
}

export async function checkKeys(context: Context, { acceptLostKeys = false, askTemporal = true }): Promise<string> {
  const review = await reviewKeys(context, { always: true, askTemporal });
  const problem = keyProblem(context.config, review);
  if (!problem) return `No stored data${review.sawWorkflows ? '' : ' outside Temporal'} needs a key that is missing.`;
  if (!acceptLostKeys) throw problem;
  await review.record([...new Set([...review.needs.map(({ keyId }) => keyId), ...Object.keys(review.gone)])]);
  return `Accepted as lost: ${problem.problem} Riff will start. Promises that need the key fail or stall: "riff actions list" shows them.`;
}

export async function checkActions(context: Context): Promise<string> {
  const { elsewhere, gone } = await strandedActions(await context.database(), await context.temporal());
  if (elsewhere || gone) throw elsewhere || gone;
  return 'Temporal has those that the staff queue shows as waiting.';
}

export async function checkArchives(context: Context): Promise<string> {
  const storage = await context.storage();
  const isErased = await readErased(storage.blobs);
  const unlisted = (await unlistedCalls(storage)).filter(({ id, hasRow }) => !hasRow && !isErased(id));
  const forgotten = unlisted.filter(({ isArchived }) => isArchived).map(({ id }) => id);
  if (forgotten.length > 0) {
    throw new DamageError(
      `The list of calls lacks ${countOf(forgotten.length, 'archived call')}: ${someOf(forgotten)}.`,
      'Run "riff reindex".',
    );
  }
  const { calls, next } = await callStore(storage.database).list({ live: false, limit: ARCHIVES_READ });
  const problems: string[] = [];
  for (const { id, outcome } of calls) {
    const { manifest, problem } = await inspectArchive(storage.blobs, id);
    if (problem) problems.push(problem);
    else if (!manifest && outcome !== 'terminated') problems.push(`The archive of call ${id} is missing.`);
  }
  if (problems.length > 0) {
    throw new DamageError(
      `${problems.length} of ${countOf(calls.length, 'archive')} cannot be read whole. ${problems[0]}`,
      'Check RIFF_BLOBS, restore calls/ID from a backup, or give the call up with "riff erase --call ID". "riff reindex" names them all.',
    );
  }
  const read = `${countOf(calls.length, 'archive')} read${next ? ', the newest' : ''}, and none is damaged.`;
  if (unlisted.length === 0) return read;
  return `${read} Files of calls that Temporal never recorded: ${someOf(unlisted.map(({ id }) => id))}.`;
}

export async function checkVersions(context: Context): Promise<string> {
  const [releases, versions] = [await (await context.releases()).current(), await context.versions()];
  const published = releases.flatMap(versionsOf);
  await Promise.all(published.map(versions.check)).catch((error: unknown) => {
    if (!(error instanceof UnknownVersionError)) throw error;
    throw new DamageError(error.message, 'If the store is the right one, publish the flow again.');
  });
  return `${countOf(published.length, 'published version')}, with every file.`;
}

export async function checkClips(context: Context): Promise<string> {
  const { blobs, database } = await context.storage();
  const keys = (await blobs.list('clips')).map(({ key }) => key).filter(isClipKey);
  const damaged: string[] = [];
  for (const key of keys) {
    const file = await blobs.get(key);
    if (file && !unpackClip(key, file)) damaged.push(key);
  }
  const fix = 'Run "riff prepare FLOW" for each flow. Until then such sentences are rendered during the call.';
  if (damaged.length > 0) {
    const more = 'What stays damaged is of no flow in use, and "riff prune --now" deletes it.';
    throw new DamageError(
      `Damaged: ${damaged.length} of ${countOf(keys.length, 'clip')}, such as ${damaged[0]}.`,
      `${fix} ${more}`,
    );
  }
  const [versions, { clips }] = [await context.versions(), await context.speech()];
  const missing = await publishedWithoutAudio({ database, blobs, versions, clips, config: context.config.config });
  if (missing[0]) {
    const lacking = countOf(missing.length, 'published sentence');
    throw new DamageError(`There is no audio for ${lacking}, such as "${missing[0].text}" in ${missing[0].flow}.`, fix);
  }
  return `${countOf(keys.length, 'clip')}, and none is damaged.`;
}
