import { actionStore, CLOSED } from '../../adapters/database/actions.js';
import { browserPhoneStore } from '../../adapters/database/browser-phone.js';
import { callRows } from '../../adapters/database/call-rows.js';
import { everyCall } from '../../adapters/database/calls.js';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { leftNumbers } from '../../adapters/database/left-numbers.js';
import { references } from '../../adapters/database/references.js';
import { awaitRuns, deleteRuns, type Run, runsOfCall } from '../../adapters/temporal/forget.js';
import { UserError } from '../../adapters/user-error.js';
import { idIn } from '../../workflows/names.js';
import { callFolders, folderOfCall } from '../archive/files.js';
import { type UnlistedCall, unlistedCalls } from '../archive/inspect.js';
import { deleteCallFiles, deleteCallRows, markErased, readErased, type Stores } from './stores.js';

export type Erasure = Awaited<ReturnType<typeof erase>>;

export interface EraseOptions {
  dryRun?: boolean;
  /** How long to wait for Temporal to carry out its deletions. */
  waitMs?: number;
}

/** Work that has just begun may still write files, so it is given this long to finish first. */
const SETTLING_MS = 60_000;
const MOST_ACTIONS = 10_000;

/** Only as the other party: the business's own number is on every call, and is nobody's to erase. */
async function callsWith({ database }: Stores, number: string, unlisted: UnlistedCall[]): Promise<string[]> {
  const found = unlisted.filter(({ numbers }) => numbers?.includes(number)).map(({ id }) => id);
  for await (const { id, direction, from, to } of everyCall(database, { number })) {
    if ((direction === 'inbound' ? from : to) === number) found.push(id);
  }
  const [left, queued] = [leftNumbers(database).callsOf(number), references(database).callsQueuedFor(number)];
  return [found, ...(await Promise.all([left, queued]))].flat();
}

/** The calls, and those that they led to: a provider who was offered a job has heard some of what the caller said. */
async function survey(stores: Stores, roots: string[], unlisted: UnlistedCall[]) {
  const calls = new Set<string>();
  const runs = new Map<string, Run>();
  const unfinished = new Set<string>();
  const waiting = new Set(roots);
  for (const id of waiting) {
    const actions = await actionStore(stores.database).find({ callId: id }, 0, { limit: MOST_ACTIONS });
    const workflowIds = actions.flatMap((action) => action.workflow_id ?? []);
    const found = await runsOfCall(stores.client, id, workflowIds);
    for (const run of found) runs.set(run.runId, run);
    for (const action of actions) if (!CLOSED.includes(action.status)) unfinished.add(action.id);
    const named = unlisted.map((call) => call.id);
    for await (const call of everyCall(stores.database, { search: id })) named.push(call.id);
    const family = named.filter((other) => other === id || other.startsWith(`${id}-`));
    const dialled = found.filter(({ kind }) => kind === 'call').map(({ workflowId }) => idIn(workflowId));
    for (const other of [...family, ...dialled]) waiting.add(other);
    if (
      family.includes(id) ||
      found.length + actions.length > 0 ||
      (await stores.blobs.list(folderOfCall(id))).length > 0 ||
      Object.keys(await callRows(stores.database).count([id])).length > 0
    )
      calls.add(id);
  }
  return { calls: [...calls], runs: [...runs.values()], unfinished: [...unfinished] };
}

class LiveCallError extends UserError {}

function refuseIfLive(runs: Run[]): void {
  const live = runs.find(({ kind, running }) => kind === 'call' && running);
  if (live)
    throw new LiveCallError(`Call ${idIn(live.workflowId)} is still going on. Run this again when it has ended.`);
}

/** Deletes all that Riff holds of one caller, or of one call. It can be run again after any failure. */
export async function erase(
  stores: Stores,
  who: { number: string } | { callId: string },
  { dryRun = false, waitMs = 0 }: EraseOptions = {},
) {
  const { database, blobs, client } = stores;
  const unlisted = await unlistedCalls(stores);
  const roots = 'number' in who ? await callsWith(stores, who.number, unlisted) : [who.callId];
  let found = await survey(stores, roots, unlisted);
  const settling = found.runs.filter(({ kind, running }) => running && (kind === 'archive' || kind === 'after'));
  if (!dryRun) refuseIfLive(found.runs);
  if (!dryRun && settling.length > 0) {
    await awaitRuns(client, settling, ({ running }) => running, SETTLING_MS);
    found = await survey(stores, roots, unlisted);
    refuseIfLive(found.runs);
  }

  const { calls, runs, unfinished } = found;
  const rows = callRows(database);
  const erasure = {
    calls,
    files: (await Promise.all(calls.map((id) => blobs.list(folderOfCall(id))))).flat().length,
    /** By table. */
    rows: await rows.count(calls),
    workflows: new Set(runs.map(({ workflowId }) => workflowId)).size,
    /** Unfinished actions, which will now never be done. */
    actionsStopped: unfinished,
    /** Workflows whose deletion Temporal has accepted and not yet carried out. */
    workflowsPending: 0,
    /** The number stays on that list, or it would be called again. */
    onDoNotCallList: 'number' in who && (await doNotCallList(database).has(who.number)),
    /** Calls with files that do not say whose they are, any of which may be this caller's. They stay. */
    unidentified: unlisted
      .filter(({ id, hasRow, numbers }) => 'number' in who && !hasRow && !numbers && !calls.includes(id))
      .map(({ id, startedAt }) => ({ id, startedAt })),
  };
  if (dryRun) return erasure;

  for (const id of calls) await markErased(blobs, id);
  await deleteRuns(client, runs);
  // What a call led to is found through that call, so it goes first.
  for (const id of calls.toSorted((a, b) => b.length - a.length)) {
    await deleteCallFiles(blobs, id);
    await rows.delete(id);
    await deleteCallRows(database, id);
  }
  if ('number' in who) await browserPhoneStore(database).erase(who.number);
  await rows.flush();
  return { ...erasure, workflowsPending: (await awaitRuns(client, runs, () => true, waitMs)).length };
}

/** Erases again each erased call that has files: one whose erasure broke off, or that has come back since. */
export async function finishErasures(stores: Stores, dryRun = false): Promise<string[]> {
  const isErased = await readErased(stores.blobs);
  const finished: string[] = [];
  for await (const callId of callFolders(stores.blobs)) {
    if (!isErased(callId)) continue;
    try {
      await erase(stores, { callId }, { dryRun });
      finished.push(callId);
    } catch (error) {
      if (!(error instanceof LiveCallError)) throw error;
    }
  }
  return finished;
}
