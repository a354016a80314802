import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import type { TaskQueues } from '../../workflows/names.js';

/** A deployment's running workflows. A namespace may hold others, on other task queues. */
export function openWorkflows(client: Client, queues: TaskQueues): AsyncIterable<WorkflowExecutionInfo> {
  const names = Object.values(queues).map((name) => JSON.stringify(name));
  return client.workflow.list({ query: `ExecutionStatus = "Running" AND TaskQueue IN (${names.join(', ')})` });
}

/** Calls, and the pre-flow of any command, which may have a task queue of its own. Their ids and attributes name versions. */
export const openCallsAndPreflows = (client: Client): AsyncIterable<WorkflowExecutionInfo> =>
  client.workflow.list({
    query: 'ExecutionStatus = "Running" AND WorkflowType IN ("call", "prepare", "refreshContent")',
  });
