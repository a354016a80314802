import type { Client } from '@temporalio/client';
import proto from '@temporalio/proto';
import type { QueueKind, TaskQueues } from '../../workflows/names.js';

const { TASK_QUEUE_TYPE_WORKFLOW, TASK_QUEUE_TYPE_ACTIVITY } = proto.temporal.api.enums.v1.TaskQueueType;
const REQUEST_TIMEOUT_MS = 10_000;

export type BacklogQueue = Exclude<QueueKind, 'live'>;

/** Tasks that are ready, and that no worker has taken. An action that waits for a time or an answer is not one. */
export interface Backlog {
  queue: BacklogQueue;
  tasks: number;
  oldestMs: number;
}

/** The server's own estimate, so it is true of all workers, and also when there is none. */
export function readBacklog(client: Client, queues: TaskQueues): Promise<Backlog[]> {
  async function read(queue: BacklogQueue, types = [TASK_QUEUE_TYPE_ACTIVITY]): Promise<Backlog> {
    const backlog = { queue, tasks: 0, oldestMs: 0 };
    for (const taskQueueType of types) {
      const request = { namespace: client.options.namespace, taskQueue: { name: queues[queue] }, taskQueueType };
      const { stats } = await client.workflowService.describeTaskQueue({ ...request, reportStats: true });
      const age = stats?.approximateBacklogAge;
      backlog.tasks += Number(stats?.approximateBacklogCount ?? 0);
      backlog.oldestMs = Math.max(backlog.oldestMs, Number(age?.seconds ?? 0) * 1000 + (age?.nanos ?? 0) / 1e6);
    }
    return backlog;
  }
  return client.withDeadline(Date.now() + REQUEST_TIMEOUT_MS, () =>
    Promise.all([
      read('background', [TASK_QUEUE_TYPE_WORKFLOW, TASK_QUEUE_TYPE_ACTIVITY]),
      read('promises'),
      read('archives'),
      read('analysis'),
    ]),
  );
}
