import { DamageError } from '../adapters/damage.js';
import { references } from '../adapters/database/references.js';
import type { Database } from '../adapters/database/topic.js';
import { describeRun } from '../adapters/temporal/workflows.js';
import { countOf, someOf } from './output.js';
import type { Temporal } from './temporal.js';

const ACTIONS_TRIED = 200;

/** The promises in the staff queue that no worker of this deployment will keep: their workflows are gone, or elsewhere. */
export async function strandedActions(database: Database, { client, queues }: Temporal, limit = ACTIONS_TRIED) {
  const gone: string[] = [];
  let otherQueue: string | undefined;
  for (const workflowId of await references(database).actionWorkflows(limit)) {
    const run = await describeRun(client, workflowId);
    if (!run) gone.push(workflowId.slice('action-'.length));
    else if (run.status.name === 'RUNNING' && run.taskQueue !== queues.background) otherQueue = run.taskQueue;
  }
  return {
    elsewhere:
      otherQueue &&
      new DamageError(
        `Promises are waiting on the task queue ${otherQueue}, and this deployment's is ${queues.background}.`,
        `Restore folder.id in the data folder, which names the queue, or set RIFF_TASK_QUEUE=${otherQueue}.`,
      ),
    gone:
      gone.length > 0 &&
      new DamageError(
        `Temporal has no workflow for ${countOf(gone.length, 'waiting promise')}: ${someOf(gone)}.`,
        'Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE, or restore Temporal\'s database. If it is lost, keep each promise by hand, and then "riff actions cancel ID".',
      ),
  };
}
