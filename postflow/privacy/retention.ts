import { actionStore } from '../../adapters/database/actions.js';
import { callRows } from '../../adapters/database/call-rows.js';
import { everyCall } from '../../adapters/database/calls.js';
import { references } from '../../adapters/database/references.js';
import { deleteRuns, runsOfCall } from '../../adapters/temporal/forget.js';
import { scheduleHourly, type Temporal } from '../../adapters/temporal/workflows.js';
import { unlistedCalls } from '../archive/inspect.js';
import { deleteCallFiles, deleteCallRows, type Stores } from './stores.js';

const DAY_MS = 86_400_000;

/** Those in the list, then those that only files or other rows know of. */
async function* expiredCalls(
  stores: Stores,
  startedBefore: number,
): AsyncGenerator<{ id: string; simulated?: boolean }> {
  yield* everyCall(stores.database, { startedBefore });
  const unlisted = (await unlistedCalls(stores)).filter(({ hasRow }) => !hasRow);
  yield* unlisted.filter(({ startedAt }) => startedAt < startedBefore);
  const withFiles = new Set(unlisted.map(({ id }) => id));
  for (const id of await references(stores.database).unlistedCalls(startedBefore)) if (!withFiles.has(id)) yield { id };
}

/** A call that an action made has an id that goes on from its origin's, and that action may still read its results. */
async function hasUnfinishedActions({ database }: Stores, callId: string): Promise<boolean> {
  const parts = callId.split('-');
  const family = parts.map((_, index) => parts.slice(0, index + 1).join('-'));
  return actionStore(database).hasUnfinished(family);
}

/** Deletes the calls that began more than `days` ago, except those for which something is still owed. */
export async function deleteExpired(stores: Stores, days: number, now: number) {
  const { database, blobs, client } = stores;
  const tally = { deleted: 0, kept: 0 };
  for await (const { id, simulated } of expiredCalls(stores, now - days * DAY_MS)) {
    const runs = simulated ? [] : await runsOfCall(client, id);
    const owed = runs.some(({ running }) => running) || (await hasUnfinishedActions(stores, id));
    if (!owed) {
      await deleteRuns(client, runs);
      await deleteCallFiles(blobs, id);
      await deleteCallRows(database, id);
    }
    tally[owed ? 'kept' : 'deleted']++;
  }
  if (tally.deleted > 0) await callRows(database).flush();
  return tally;
}

/** The number of days is read by each run, so the Schedule is the same whatever riff.yaml says. */
export function scheduleRetention(temporal: Temporal): Promise<void> {
  const staticSummary = 'Delete calls past their retention';
  return scheduleHourly(temporal, { workflowType: 'retention', staticSummary, runsAtOnce: true });
}
