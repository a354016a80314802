import { actionStore } from '../../adapters/database/actions.js';
import { references } from '../../adapters/database/references.js';
import { silentLogger } from '../../adapters/logger.js';
import { readWorkflow } from '../../adapters/temporal/call-runs.js';
import type { Temporal } from '../../adapters/temporal/workflows.js';
import type { ActionRequest, ActionUpdate } from '../../engine/actions/messages.js';
import { ACTION_WORKFLOW } from '../../workflows/names.js';
import type { Storage } from '../archive/files.js';
import { readErased } from '../privacy/stores.js';
import { finishAction } from '../recovery/finish-action.js';

/**
 * Records again all that workflows have told the staff queue, from the histories that Temporal still has. What is
 * recorded already changes nothing. Gives the number of entries that came back.
 */
export async function restoreQueue({ database, blobs }: Storage, { client, queues }: Temporal): Promise<number> {
  const [actions, isErased] = [actionStore(database), await readErased(blobs)];
  // Left by a damaged database, they would pass for updates that have been recorded.
  await references(database).deleteEventsOfLostActions();
  const before = await actions.count('all', 0);
  const query = `TaskQueue = ${JSON.stringify(queues.background)} AND WorkflowType IN ("action", "afterCall", "webhook")`;
  const runs = [];
  for await (const { workflowId, runId, type, status, startTime } of client.workflow.list({ query })) {
    const wasStopped = type === ACTION_WORKFLOW && !['RUNNING', 'COMPLETED'].includes(status.name);
    runs.push({ workflowId, runId, wasStopped, at: startTime.getTime() });
  }
  // The oldest first, since a retry goes on from the entry of the run before.
  runs.sort((a, b) => a.at - b.at);
  const lastRuns = new Map(runs.map(({ workflowId, runId }) => [workflowId, runId]));
  const stopped = new Set(runs.filter(({ wasStopped }) => wasStopped).map(({ workflowId }) => workflowId));
  for (const { workflowId, runId } of runs) {
    const { argument, events } = await readWorkflow(client, { workflowId, runId });
    for (const event of events) {
      if (event.kind !== 'activity_scheduled' || event.name !== 'recordActions') continue;
      for (const update of event.argument as ActionUpdate[]) {
        if (!update.opening || !isErased(update.opening.callId)) await actions.record(update);
      }
    }
    if (!stopped.has(workflowId) || lastRuns.get(workflowId) !== runId) continue;
    // A stopped workflow never told the queue of its end, so its history alone would leave it waiting.
    const request = argument as Partial<ActionRequest> | undefined;
    if (request?.origin && !isErased(request.origin.call.id))
      await finishAction({ client, queues, database, blobs, logger: silentLogger }, workflowId);
  }
  return (await actions.count('all', 0)) - before;
}
