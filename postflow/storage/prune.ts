import { blobUses } from '../../adapters/database/blob-uses.js';
import { browserPhoneStore } from '../../adapters/database/browser-phone.js';
import { references } from '../../adapters/database/references.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { isClipKey, textDigest, unpackClip } from '../../adapters/speech/clip.js';
import { scheduleHourly, type Temporal } from '../../adapters/temporal/workflows.js';
import { folderOfVersion, manifestKey, pruneUnpacked } from '../../preflow/versions.js';
import type { Storage } from '../archive/files.js';
import { unlistedCalls } from '../archive/inspect.js';
import { finishErasures } from '../privacy/erase.js';
import type { Stores } from '../privacy/stores.js';
import { type Prepared, publishedWithoutAudio, sentencesInUse, versionsInUse } from './in-use.js';

export interface PruneOptions {
  dryRun?: boolean;
  /** Do not wait for a thing to have been unused for a day. */
  immediately?: boolean;
  now?: number;
}

interface Tally {
  deleted: number;
  /** Unused, and not yet for long enough. */
  waiting: number;
}

/** Longer than any call, pre-flow or rolling restart, so that no one still uses what they were given before. */
const UNUSED_FOR_MS = 24 * 3_600_000;
const NOTHING: Tally = { deleted: 0, waiting: 0 };

const isVersion = (name: string) => /^[\da-f]{16}$/.test(name);

/** Notes which of a folder's keys are unused, and removes those that have been for long enough. */
async function sweep(
  { database }: Storage,
  folder: string,
  unused: string[],
  remove: (key: string) => Promise<void>,
  { now, dryRun, immediately }: Required<PruneOptions>,
): Promise<Tally & { keys: string[] }> {
  const uses = blobUses(database);
  const since = immediately ? now : now - UNUSED_FOR_MS;
  if (!dryRun) await uses.noteUnused(folder, unused, now);
  const old = await uses.unusedSince(since);
  const keys: string[] = [];
  for (const key of unused.filter((key) => immediately || old.has(key))) {
    if (dryRun || (await uses.removeIfUnused(key, since, () => remove(key)))) keys.push(key);
  }
  return { keys, deleted: keys.length, waiting: unused.length - keys.length };
}

async function pruneVersions(storage: Storage, unused: string[], options: Required<PruneOptions>) {
  const { blobs, database } = storage;
  const remove = async (folder: string) => {
    // The manifest first, so that a version is whole or absent.
    await blobs.delete(`${folder}/manifest.json`);
    await blobs.deletePrefix(folder);
  };
  const { keys, ...tally } = await sweep(storage, 'versions', unused.map(folderOfVersion), remove, options);
  const gone = unused.filter((version) => keys.includes(folderOfVersion(version)));
  const releases = releaseStore(database);
  for (const { key } of options.dryRun ? [] : await releases.allContent()) {
    if (gone.some((version) => key.startsWith(`${version}/`))) await releases.deleteContent(key);
  }
  return { tally, gone };
}

async function pruneClips(prepared: Prepared, versions: string[], options: Required<PruneOptions>): Promise<Tally> {
  const { blobs, database, clips } = prepared;
  const stored = (await blobs.list('clips')).map(({ key }) => key).filter(isClipKey);
  const held = await blobUses(database).held(options.now);
  const texts = [...(await sentencesInUse(prepared, versions))];
  const [keys, words] = [new Set([...held, ...texts.flatMap(clips.keysOf)]), new Set(texts.map(textDigest))];
  const unused: string[] = [];
  // A damaged clip is of use to no one, but finding those takes reading them all, which the hourly run does not.
  for (const key of stored.filter((key) => options.immediately || !keys.has(key))) {
    const file = await blobs.get(key);
    const whole = file && unpackClip(key, file);
    // Words count in any voice, since another machine may be set to it, or this one may go back to it.
    if (!whole || !(keys.has(key) || words.has(whole.words ?? ''))) unused.push(key);
  }
  const { deleted, waiting } = await sweep(prepared, 'clips', unused, (key) => blobs.delete(key), options);
  return { deleted, waiting };
}

/** Deletes the versions and clips that nothing refers to. Wherever it cannot be sure, it keeps them and says why. */
export async function prune(parts: Stores & Prepared, asked: PruneOptions = {}) {
  const options = { dryRun: false, immediately: false, now: Date.now(), ...asked };
  const { blobs, database } = parts;
  const erasedAgain = await finishErasures(parts, options.dryRun);
  if (!options.dryRun) {
    await browserPhoneStore(database).deleteExpired(options.now);
    for (const folder of ['clips', 'versions']) await blobs.discardUnfinished(folder, options.now - UNUSED_FOR_MS);
  }
  // Why something that looks unused was left.
  const heldBack: string[] = [];
  const result = { versions: NOTHING, clips: NOTHING, erasedAgain, heldBack };
  const holdBack = (reason: string) => ({ ...result, heldBack: [reason] });

  const unlisted = await unlistedCalls(parts);
  if (unlisted.some(({ isArchived }) => isArchived))
    return holdBack('Everything was kept, as some archives are not in the list of calls. Run: riff reindex');
  const [stray] = await references(database).openActionsOfUnlistedCalls();
  if (stray) return holdBack(`Everything was kept, as action ${stray} is open and its call is not in the list.`);

  const stored: string[] = [];
  for await (const name of blobs.folders('versions')) if (isVersion(name)) stored.push(name);
  const inUse = await versionsInUse(parts, unlisted, options.now);
  const unused = stored.filter((version) => !inUse.versions.has(version));
  const { tally, gone } = await pruneVersions(parts, unused, options);
  result.versions = tally;

  const [silent] = await publishedWithoutAudio(parts);
  const advice = 'If they are the right ones, publish it again.';
  if (silent)
    return holdBack(`Every clip was kept, as ${silent.flow} lacks audio with this riff.yaml and voice. ${advice}`);
  const mustWait = options.immediately && inUse.hasLiveCalls;
  if (mustWait) result.heldBack.push('Clips wait their day, as a live call may still play replaced content.');
  const kept = stored.filter((version) => !gone.includes(version));
  const clips = await pruneClips(parts, kept, { ...options, immediately: options.immediately && !mustWait });
  return { ...result, clips };
}

/** Each machine does this for itself. A version that the store has merely lost keeps its copy, which may be the last. */
export async function pruneLocalCopies({ blobs, database }: Storage, dataDir: string, dryRun = false) {
  const named = new Set(await references(database).versions());
  const isGone = async (version: string) =>
    isVersion(version) && !named.has(version) && !(await blobs.stat(manifestKey(version)));
  return pruneUnpacked(dataDir, isGone, dryRun);
}

export const schedulePruning = (temporal: Temporal): Promise<void> =>
  scheduleHourly(temporal, {
    workflowType: 'prune',
    staticSummary: 'Delete what nothing refers to',
    runsAtOnce: false,
  });
