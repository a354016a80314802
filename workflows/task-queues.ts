import { workflowInfo } from '@temporalio/workflow';
import { type TaskQueues, taskQueuesNamed } from './names.js';

/** The queues of the deployment that this workflow runs in, whichever of them it is on. */
export const taskQueues = (): TaskQueues => taskQueuesNamed(workflowInfo().taskQueue);
