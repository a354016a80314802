import pMap from 'p-map';
import { callStore, everyCall } from '../../adapters/database/calls.js';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { findings } from '../../adapters/database/findings.js';
import { qualityStore } from '../../adapters/database/quality.js';
import { messageOf } from '../../adapters/user-error.js';
import { DO_NOT_CALL } from '../../engine/tools/callback.js';
import { openArchive, rowOf } from '../archive/archive.js';
import { numbersOf } from '../archive/evidence.js';
import { allCallFolders, archiveKey, type Storage } from '../archive/files.js';
import { type Inspection, inspectArchive } from '../archive/inspect.js';
import { deleteCallRows, readErased } from '../privacy/stores.js';
import { isCallListLost } from './call-list.js';

export interface Reindexed {
  /** Archives that are now in the list of calls. */
  listed: number;
  /** Those of them that were not before. */
  added: number;
  /** Each is listed if its manifest can be read. */
  damaged: { id: string; problem: string }[];
  /** Folders with no manifest and no place in the list. */
  neverArchived: string[];
  /** Finished calls in the list whose archive is gone. */
  withoutArchive: string[];
  /** Calls that were erased and whose files are there again. They are left out. */
  erased: string[];
  /** The database had lost its calls, and so whatever else it held. */
  wasLost: boolean;
  /** Calls whose caller was put back on the do-not-call list, and those that asked for it with no number to be read. */
  doNotCall: { restored: number; unknown: string[] };
}

export interface ReindexOptions {
  /** Of a damaged database whose other tables were saved. */
  lostTables?: string[] | null | undefined;
  onProgress?(done: number, total: number): void;
}

const ARCHIVES_AT_ONCE = 8;

/** Gives the problem, if the call could be listed only in part. */
async function list(storage: Storage, { manifest, evidence, problem }: Inspection): Promise<string | undefined> {
  let failure = problem;
  try {
    if (evidence) {
      await openArchive(storage).index(evidence);
      return problem;
    }
  } catch (error) {
    // Events that are JSON and still not a trace. A database that fails ends the run.
    if (!(error instanceof TypeError)) throw error;
    failure = `Its trace cannot be read: ${messageOf(error)}`;
  }
  if (manifest) await callStore(storage.database).add(rowOf(manifest));
  return failure;
}

/** Lists every archive again, with its quality figures and left numbers. It deletes no archive, and can run at any time. */
export async function reindex(storage: Storage, options: ReindexOptions = {}): Promise<Reindexed> {
  const { blobs, database } = storage;
  const wasLost = await isCallListLost(database, blobs);
  const isErased = await readErased(blobs);
  const report: Reindexed = {
    ...{ listed: 0, added: 0, damaged: [], neverArchived: [], withoutArchive: [], erased: [], wasLost },
    doNotCall: { restored: 0, unknown: [] },
  };
  const hasManifest = (id: string) => blobs.stat(archiveKey(id, 'manifest.json'));

  async function restoreDoNotCall(id: string, { manifest, evidence }: Inspection): Promise<void> {
    const [number] = numbersOf(manifest, evidence);
    if (!number) return void report.doNotCall.unknown.push(id);
    await doNotCallList(database).add({ number, by: 'caller', note: `On call ${id}` });
    report.doNotCall.restored++;
  }

  async function reindexCall(id: string): Promise<void> {
    if (isErased(id)) return void report.erased.push(id);
    const [found, before] = [await inspectArchive(blobs, id), await callStore(database).get(id)];
    const { manifest } = found;
    if (!manifest && !found.problem) {
      if (!before) report.neverArchived.push(id);
      return;
    }
    // Quality figures are saved once for a call, so those of which a part was lost go first.
    if (options.lostTables?.some((table) => table.startsWith('quality_'))) await qualityStore(database).remove(id);
    const problem = await list(storage, found);
    // A deletion takes the files and then the rows, so one that began meanwhile either shows here or has yet to reach them.
    if (!(await hasManifest(id))) return deleteCallRows(database, id);
    if (problem) report.damaged.push({ id, problem });
    if (!manifest) return;
    report.listed++;
    if (!before) report.added++;
    // Only into a lost list: from any other, staff may have removed the number since.
    const isOwed = options.lostTables?.includes('do_not_call') ?? wasLost;
    if (isOwed && manifest.outcome === DO_NOT_CALL && !manifest.simulated) await restoreDoNotCall(id, found);
  }

  const ids = await allCallFolders(blobs);
  const withProgress = (id: string, index: number) => {
    options.onProgress?.(index, ids.length);
    return reindexCall(id);
  };
  await pMap(ids, withProgress, { concurrency: ARCHIVES_AT_ONCE });
  for await (const { id, outcome } of everyCall(database, { live: false })) {
    if (outcome !== 'terminated' && !(await hasManifest(id))) report.withoutArchive.push(id);
  }
  await findings(database).set('callList', 'whole');
  report.damaged.sort((a, b) => a.id.localeCompare(b.id));
  return report;
}
