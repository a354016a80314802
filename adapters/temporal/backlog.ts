import type { Client } from '@temporalio/client';
import proto from '@temporalio/proto';
import { QUEUE_KINDS, type QueueKind, type TaskQueues } from '../../workflows/names.js';
import { within } from './workflows.js';

const { TASK_QUEUE_TYPE_WORKFLOW, TASK_QUEUE_TYPE_ACTIVITY } = proto.temporal.api.enums.v1.TaskQueueType;
const REQUEST_TIMEOUT_MS = 10_000;

type BacklogQueue = Exclude<QueueKind, 'live'>;
export type BacklogLimits = Record<BacklogQueue, number>;

/** How long a task may wait for a worker before that is worth a warning. */
const BEHIND_AFTER_MS: BacklogLimits = { background: 10_000, promises: 10_000, archives: 60_000, analysis: 300_000 };

const WORK: Record<BacklogQueue, string> = {
  background: 'Promises and other work after calls',
  promises: 'Promises',
  archives: 'Archives',
  analysis: 'Backup transcripts and dreaming',
};

/** Tasks that are ready, and that no worker has taken. An action that waits for a time or an answer is not one. */
export interface BacklogReport {
  queue: BacklogQueue;
  tasks: number;
  oldestMs: number;
  /** A sentence for operators, if the queue is behind. */
  warning: string | null;
}

/** The server's own estimate, so it is true of all workers, and also when there is none. */
export function readBacklog(client: Client, queues: TaskQueues, limits = BEHIND_AFTER_MS): Promise<BacklogReport[]> {
  async function read(queue: BacklogQueue): Promise<BacklogReport> {
    let [tasks, oldestMs] = [0, 0];
    const types = [TASK_QUEUE_TYPE_ACTIVITY, ...(queue === 'background' ? [TASK_QUEUE_TYPE_WORKFLOW] : [])];
    for (const taskQueueType of types) {
      const request = { namespace: client.options.namespace, taskQueue: { name: queues[queue] }, taskQueueType };
      const { stats } = await client.workflowService.describeTaskQueue({ ...request, reportStats: true });
      const age = stats?.approximateBacklogAge;
      tasks += Number(stats?.approximateBacklogCount ?? 0);
      oldestMs = Math.max(oldestMs, Number(age?.seconds ?? 0) * 1000 + (age?.nanos ?? 0) / 1e6);
    }
    const warning = `${WORK[queue]} are waiting for a worker. Check that a background worker is running, or add one.`;
    return { queue, tasks, oldestMs, warning: tasks > 0 && oldestMs >= limits[queue] ? warning : null };
  }
  const kinds = QUEUE_KINDS.filter((kind) => kind !== 'live');
  return within(client, REQUEST_TIMEOUT_MS, () => Promise.all(kinds.map(read)));
}
