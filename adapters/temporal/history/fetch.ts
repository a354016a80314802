import { type Client, isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';
import type { History } from '@temporalio/common/proto-utils';

export const GRPC_NOT_FOUND = 5;

/** The SDK names a missing workflow for every request but this one, where it would pass for an outage. */
export async function fetchHistory(client: Client, workflowId: string, runId?: string): Promise<History> {
  try {
    return await client.workflow.getHandle(workflowId, runId).fetchHistory();
  } catch (error) {
    if (!isGrpcServiceError(error) || error.code !== GRPC_NOT_FOUND) throw error;
    throw new WorkflowNotFoundError(error.details, workflowId, runId);
  }
}

/** Temporal's list still shows a run for a while after it is deleted. Such a run has no events. */
export const fetchListedHistory = (client: Client, workflowId: string, runId?: string): Promise<History> =>
  fetchHistory(client, workflowId, runId).catch((error: unknown) =>
    error instanceof WorkflowNotFoundError ? { events: [] } : Promise.reject(error),
  );
