import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { describeRun, unlessMissing } from './workflows.js';

/** Every workflow that holds a call's data has one of these before the call's id. */
const KINDS = ['call', 'archive', 'transcript', 'after', 'action', 'webhook'];
/** Why a run was terminated, when nothing of it may be brought back. */
export const ERASED = 'Erased';
const POLL_MS = 250;

export interface Run {
  workflowId: string;
  /** A workflow that continued as new, or was reset, has several. */
  runId: string;
  /** `call`, `archive`, `transcript`, `after`, `action` or `webhook`. */
  kind: string;
  running: boolean;
}

const kindOf = (workflowId: string) => workflowId.slice(0, workflowId.indexOf('-'));

export const holdsCallData = (workflowId: string): boolean => KINDS.includes(kindOf(workflowId));

async function describe(client: Client, workflowId: string, runId?: string): Promise<Run | undefined> {
  const found = await describeRun(client, workflowId, runId);
  return (
    found && { workflowId, runId: found.runId, kind: kindOf(workflowId), running: found.status.name === 'RUNNING' }
  );
}

/** Every run of the call's workflows, and of all that followed from it, whose ids go on from its own. */
export async function runsOfCall(client: Client, callId: string, alsoKnown: string[] = []): Promise<Run[]> {
  // The list lags behind, so ids that can be known are looked up directly.
  const known = [...['call', 'archive', 'transcript', 'after'].map((kind) => `${kind}-${callId}`), ...alsoKnown];
  const latest = await Promise.all([...new Set(known)].map((id) => describe(client, id)));
  const runs = new Map(latest.map((run) => [run?.runId, run]));
  const query = KINDS.map((kind) => `${kind}-${callId}`)
    .map((id) => `WorkflowId = ${JSON.stringify(id)} OR WorkflowId STARTS_WITH ${JSON.stringify(`${id}-`)}`)
    .join(' OR ');
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    if (!runs.has(runId)) runs.set(runId, await describe(client, workflowId, runId));
  }
  return [...runs.values()].filter((run) => run !== undefined);
}

/** Ends each run at once if it is open, and asks for its history to be deleted, which the server does in its own time. */
export async function deleteRuns(client: Client, runs: Run[]): Promise<void> {
  const { namespace } = client.options;
  for (const { workflowId, runId, running } of runs) {
    if (running) await unlessMissing(client.workflow.getHandle(workflowId).terminate(ERASED));
    const request = { namespace, workflowExecution: { workflowId, runId } };
    await unlessMissing(client.workflowService.deleteWorkflowExecution(request));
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
    const now = await Promise.all(left.map(({ workflowId, runId }) => describe(client, workflowId, runId)));
    left = now.filter((run) => run !== undefined).filter(pending);
    if (left.length === 0 || Date.now() >= giveUpAt) return left;
  }
}
