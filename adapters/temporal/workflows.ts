import {
  type Client,
  isGrpcServiceError,
  ScheduleAlreadyRunning,
  WorkflowExecutionAlreadyStartedError,
  WorkflowFailedError,
  WorkflowNotFoundError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import type { TaskQueues } from '../../workflows/names.js';

/** A deployment's place in Temporal. A namespace may hold others, on other task queues. */
export interface Temporal {
  client: Client;
  queues: TaskQueues;
}

const GRPC_NOT_FOUND = 5;

/** A frozen server answers nothing, so a request needs a deadline. */
export const within = <T>(client: Client, ms: number, request: () => Promise<T>): Promise<T> =>
  client.withDeadline(Date.now() + ms, request);

/** The SDK names a missing workflow for most requests. For a history or a deletion it passes on gRPC's own error. */
export const isMissing = (error: unknown): boolean =>
  error instanceof WorkflowNotFoundError || (isGrpcServiceError(error) && error.code === GRPC_NOT_FOUND);

/** Resolves to undefined if Temporal does not have the workflow, or it has closed and the request needs it open. */
export const unlessMissing = <T>(request: Promise<T>): Promise<T | undefined> =>
  request.catch((error: unknown) => (isMissing(error) ? undefined : Promise.reject(error)));

/** Waits for a workflow's result, when all that matters is that it has closed. */
export async function untilClosed(result: Promise<unknown>): Promise<void> {
  await result.catch((error: unknown) => (error instanceof WorkflowFailedError ? undefined : Promise.reject(error)));
}

/** Without `runId`, the latest run. */
export const describeRun = (client: Client, workflowId: string, runId?: string) =>
  unlessMissing(client.workflow.getHandle(workflowId, runId).describe());

/** Temporal's list still shows a run for a while after it is deleted. Such a run has no events. */
export const fetchListedHistory = async (client: Client, workflowId: string, runId?: string) =>
  (await unlessMissing(client.workflow.getHandle(workflowId, runId).fetchHistory())) ?? { events: [] };

/** For `IN` in a query of Temporal's list. */
export const oneOf = (values: string[]): string => `(${values.map((value) => JSON.stringify(value)).join(', ')})`;

export const openWorkflows = (client: Client, field: 'TaskQueue' | 'WorkflowType', values: string[]) =>
  client.workflow.list({ query: `ExecutionStatus = "Running" AND ${field} IN ${oneOf(values)}` });

/** Starts a workflow. False if its id has been used. */
export const startOnce = (client: Client, type: string, options: WorkflowStartOptions): Promise<boolean> =>
  client.workflow.start(type, { workflowIdReusePolicy: 'REJECT_DUPLICATE', ...options }).then(
    () => true,
    (error: unknown) => (error instanceof WorkflowExecutionAlreadyStartedError ? false : Promise.reject(error)),
  );

/** Makes the deployment's one Schedule for a workflow that takes no argument, unless it is there. */
export async function scheduleHourly(
  { client, queues: { background: taskQueue } }: Temporal,
  { workflowType, staticSummary, runsAtOnce }: { workflowType: string; staticSummary: string; runsAtOnce: boolean },
): Promise<void> {
  const workflowId = `${workflowType}-${taskQueue}`;
  try {
    await client.schedule.create({
      scheduleId: `${workflowType}:${taskQueue}`,
      spec: { intervals: [{ every: '1h' }] },
      // One run makes up for any number that were missed.
      policies: { overlap: 'SKIP', catchupWindow: '1h' },
      state: { triggerImmediately: runsAtOnce },
      action: { type: 'startWorkflow', workflowType, workflowId, taskQueue, staticSummary },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
  }
}
