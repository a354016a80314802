import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import proto from '@temporalio/proto';
import { RESET_REFUSED } from '../../workflows/names.js';
import { ERASED } from './forget.js';
import { describeRun, unlessMissing, untilClosed } from './workflows.js';

type RunIds = Pick<WorkflowExecutionDescription, 'workflowId' | 'runId'>;

const CLOSE_EVENT = proto.temporal.api.enums.v1.HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT;

async function edgeEvent(client: Client, { workflowId, runId }: RunIds, edge: 'first' | 'last') {
  const request = { namespace: client.options.namespace, execution: { workflowId, runId }, maximumPageSize: 1 };
  const { history } = await client.workflowService.getWorkflowExecutionHistory({
    ...request,
    historyEventFilterType: edge === 'last' ? CLOSE_EVENT : undefined,
  });
  return history?.events?.[0];
}

export interface OriginalRun extends RunIds {
  closeTime: Date | undefined;
  status: WorkflowExecutionDescription['status']['name'];
  /** How it was stopped, to follow "Its workflow". */
  fate: string;
}

const FATES: Partial<Record<OriginalRun['status'], string>> = {
  TERMINATED: 'was terminated',
  TIMED_OUT: 'timed out',
  CANCELLED: 'was cancelled',
  FAILED: 'failed',
};

/**
 * The run that holds what really happened. A reset makes a new run from part of a history, and so leaves out the rest
 * of what was done: such a run is ended if it is open, and passed over. Undefined if Temporal no longer has the run.
 */
export async function originalRun(client: Client, workflowId: string): Promise<OriginalRun | undefined> {
  const describe = (runId?: string) => describeRun(client, workflowId, runId);
  const latest = await describe();
  if (!latest) return undefined;
  const begun = (await edgeEvent(client, latest, 'first'))?.workflowExecutionStartedEventAttributes;
  const originalId = begun?.originalExecutionRunId || latest.runId;
  const wasReset = originalId !== latest.runId;
  if (wasReset && latest.status.name === 'RUNNING')
    await unlessMissing(client.workflow.getHandle(workflowId, latest.runId).terminate(RESET_REFUSED));
  let run = wasReset ? await describe(originalId) : latest;
  while (run?.status.name === 'CONTINUED_AS_NEW') {
    const next = (await edgeEvent(client, run, 'last'))?.workflowExecutionContinuedAsNewEventAttributes;
    run = next?.newExecutionRunId ? await describe(next.newExecutionRunId) : undefined;
  }
  if (!run) return undefined;
  const fate = `${wasReset ? 'was reset' : (FATES[run.status.name] ?? 'ended')} in Temporal`;
  return { workflowId, runId: run.runId, closeTime: run.closeTime, status: run.status.name, fate };
}

/** The same, once it has closed, however it does. */
export async function closedOriginalRun(client: Client, workflowId: string): Promise<OriginalRun | undefined> {
  const run = await originalRun(client, workflowId);
  if (run?.status !== 'RUNNING') return run;
  await untilClosed(client.workflow.result(workflowId, run.runId));
  return closedOriginalRun(client, workflowId);
}

/** Whether `riff erase` stopped the run, in which case nothing of it may be brought back. */
export async function wasErased(client: Client, run: RunIds): Promise<boolean> {
  return (await edgeEvent(client, run, 'last'))?.workflowExecutionTerminatedEventAttributes?.reason === ERASED;
}
