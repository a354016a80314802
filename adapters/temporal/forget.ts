import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';

/** Every workflow that holds a call's data has one of these before the call's id. */
const KINDS = ['call', 'archive', 'transcript', 'after', 'action', 'webhook'];
const GRPC_NOT_FOUND = 5;
const POLL_MS = 250;

export interface Run {
  workflowId: string;
  /** `call`, `archive`, `transcript`, `after`, `action` or `webhook`. */
  kind: string;
  running: boolean;
}

async function describe(client: Client, workflowId: string): Promise<Run | undefined> {
  try {
    const { status } = await client.workflow.getHandle(workflowId).describe();
    return { workflowId, kind: workflowId.slice(0, workflowId.indexOf('-')), running: status.name === 'RUNNING' };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** The call's workflows, and those of all that followed from it, whose ids go on from its own. */
export async function runsOfCall(client: Client, callId: string, alsoKnown: string[] = []): Promise<Run[]> {
  // The list lags behind, so ids that can be known are looked up directly.
  const ids = new Set([...['call', 'archive', 'transcript', 'after'].map((kind) => `${kind}-${callId}`), ...alsoKnown]);
  const query = KINDS.map((kind) => `WorkflowId STARTS_WITH ${JSON.stringify(`${kind}-${callId}-`)}`).join(' OR ');
  for await (const { workflowId } of client.workflow.list({ query })) ids.add(workflowId);
  return (await Promise.all([...ids].map((id) => describe(client, id)))).filter((run) => run !== undefined);
}

/** Ends each run at once if it is open, and asks for its history to be deleted, which the server does in its own time. */
export async function deleteRuns(client: Client, runs: Run[]): Promise<void> {
  const { namespace } = client.options;
  const unlessGone = (error: unknown) => {
    if (!(error instanceof WorkflowNotFoundError || (isGrpcServiceError(error) && error.code === GRPC_NOT_FOUND)))
      throw error;
  };
  for (const { workflowId, running } of runs) {
    if (running) await client.workflow.getHandle(workflowId).terminate('Erased').catch(unlessGone);
    await client.workflowService
      .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId } })
      .catch(unlessGone);
  }
}

/** Looks again until no run is `pending` or the time is up, and gives those that still are. */
export async function awaitRuns(
  client: Client,
  runs: Run[],
  pending: (run: Run) => boolean,
  timeoutMs: number,
): Promise<Run[]> {
  const giveUpAt = Date.now() + timeoutMs;
  for (let left = runs; ; await sleep(POLL_MS)) {
    const now = await Promise.all(left.map(({ workflowId }) => describe(client, workflowId)));
    left = now.filter((run) => run !== undefined).filter(pending);
    if (left.length === 0 || Date.now() >= giveUpAt) return left;
  }
}
