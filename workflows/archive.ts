import { log, rootCause, workflowInfo } from '@temporalio/workflow';
import type { CallStart } from '../engine/call/state.js';
import { planOf } from '../engine/step.js';
import { startAbandoned } from './actions/children.js';
import { activities } from './activities.js';
import { archiveWorkflowId, PRIORITY } from './names.js';

/** Lists a live call. Do not wait for it: the call goes on with no database, and its archive lists it anyway. */
export async function recordCallStarted(start: CallStart): Promise<void> {
  const { plan, call, startedAt } = start;
  await activities('List the call', { queue: 'archives', startToCloseTimeout: '10s', scheduleToCloseTimeout: '1m' })
    .listLiveCall({ call, flow: planOf(start).name, version: plan.version, startedAt })
    .catch(() => log.warn('The call could not be listed while it was live'));
}

/** The archive holds the call's whole history, so it is made by a workflow that outlives the call's own. */
export function startArchive(callId: string): Promise<void> {
  const argument = { callId, workflowId: workflowInfo().workflowId };
  return startAbandoned('archive', archiveWorkflowId(callId), 'Archive the call', argument, PRIORITY.archive);
}

const RETRY = { initialInterval: '1s', maximumInterval: '1m' } as const;

const storing = (summary: string) =>
  activities(summary, { queue: 'archives', startToCloseTimeout: '5m', heartbeatTimeout: '15s', retry: RETRY });

export async function archive({ callId, workflowId }: { callId: string; workflowId: string }): Promise<void> {
  const { recorded } = await storing('Store the history, trace and recording').archiveCall({ workflowId });
  if (recorded) await transcript(callId);
}

/** Started on the build that stepped a call, when another build is to archive it. That one then finds it stored. */
export async function archiveHere(workflowId: string): Promise<void> {
  await activities('Archive the call', { startToCloseTimeout: '5m', retry: RETRY }).archiveCall({ workflowId });
}

/** The last step of an archive. It runs as a workflow of its own only for a transcript found on the wrong queue. */
export async function transcript(callId: string): Promise<void> {
  try {
    await activities('Make the backup transcript', {
      queue: 'analysis',
      startToCloseTimeout: '4h',
      heartbeatTimeout: '2m',
      retry: { ...RETRY, maximumAttempts: 5 },
    }).transcribeCall(callId);
  } catch (error) {
    await storing('Mark the backup transcript as failed').transcriptFailed(callId, rootCause(error) ?? 'Unknown error');
  }
}
