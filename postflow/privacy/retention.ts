import { type Client, ScheduleAlreadyRunning } from '@temporalio/client';
import { actionStore } from '../../adapters/database/actions.js';
import { callStore } from '../../adapters/database/calls.js';
import { deleteRuns, runsOfCall } from '../../adapters/temporal/forget.js';
import { deleteStoredCall, type Stores } from './stores.js';

const DAY_MS = 86_400_000;

/** Deletes the calls that began more than `days` ago, except those for which something is still owed. */
export async function deleteExpired(
  stores: Stores,
  days: number,
  now: number,
  onProgress = () => {},
): Promise<{ deleted: number; kept: number }> {
  const { database, client } = stores;
  const startedBefore = now - days * DAY_MS;
  const tally = { deleted: 0, kept: 0 };
  let after: string | undefined;
  do {
    const page = await callStore(database).list({ startedBefore, after, limit: 200 });
    for (const { id, simulated } of page.calls) {
      const runs = simulated ? [] : await runsOfCall(client, id);
      const owed = runs.some(({ running }) => running) || (await actionStore(database).hasUnfinished(id));
      if (!owed) {
        await deleteRuns(client, runs);
        await deleteStoredCall(stores, id);
      }
      tally[owed ? 'kept' : 'deleted']++;
      onProgress();
    }
    after = page.next ?? undefined;
  } while (after);
  return tally;
}

/** The number of days is read by each run, so the Schedule is the same whatever riff.yaml says. */
export async function scheduleRetention(client: Client, taskQueue: string): Promise<void> {
  await client.schedule
    .create({
      scheduleId: `retention:${taskQueue}`,
      spec: { intervals: [{ every: '1h' }] },
      // One run makes up for any number that were missed.
      policies: { overlap: 'SKIP', catchupWindow: '1h' },
      state: { triggerImmediately: true },
      action: {
        type: 'startWorkflow',
        workflowType: 'retention',
        workflowId: `retention-${taskQueue}`,
        taskQueue,
        staticSummary: 'Delete calls past their retention',
      },
    })
    .catch((error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    });
}
