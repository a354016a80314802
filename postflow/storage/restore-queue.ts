import type { Client } from '@temporalio/client';
import { actionStore } from '../../adapters/database/actions.js';
import { references } from '../../adapters/database/references.js';
import { readEvents } from '../../adapters/temporal/history/events.js';
import type { ActionNews } from '../../engine/actions/messages.js';
import type { TaskQueues } from '../../engine/task-queues.js';
import { readErased } from '../privacy/erased.js';
import type { Storage } from '../privacy/stores.js';

/**
 * Records again all that workflows have told the staff queue, from the histories that Temporal still has. What is
 * recorded already changes nothing. Gives the number of entries that came back.
 */
export async function restoreQueue(
  { database, blobs }: Storage,
  { client, queues }: { client: Client; queues: TaskQueues },
): Promise<number> {
  const [actions, isErased] = [actionStore(database), await readErased(blobs)];
  // Left by a damaged database, they would pass for news that has been recorded.
  await references(database).deleteEventsOfLostActions();
  const before = await actions.count('all', 0);
  const query = `TaskQueue = ${JSON.stringify(queues.background)} AND WorkflowType IN ("action", "afterCall", "webhook")`;
  const runs = [];
  for await (const { workflowId, runId, startTime } of client.workflow.list({ query }))
    runs.push({ workflowId, runId, at: startTime.getTime() });
  // The oldest first, since a retry goes on from the entry of the run before.
  for (const { workflowId, runId } of runs.sort((a, b) => a.at - b.at)) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    for (const event of await readEvents(history, client.options.loadedDataConverter.payloadCodecs)) {
      if (event.kind !== 'activity_scheduled' || event.name !== 'recordActions') continue;
      for (const news of event.argument as ActionNews[]) {
        if (!news.opening || !isErased(news.opening.callId)) await actions.record(news);
      }
    }
  }
  return (await actions.count('all', 0)) - before;
}
