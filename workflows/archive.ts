import { log, ParentClosePolicy, proxyActivities, rootCause, startChild, workflowInfo } from '@temporalio/workflow';
import type { ArchiveActivities } from '../activities/types.js';
import type { CallStart } from '../engine/call/state.js';
import { PRIORITY } from './names.js';
import { taskQueues } from './task-queues.js';

const archiving = (options: Parameters<typeof proxyActivities>[0]) =>
  proxyActivities<ArchiveActivities>({ taskQueue: taskQueues().archives, ...options });

/** Lists a live call. Do not wait for it: the call goes on with no database, and its archive lists it anyway. */
export async function recordCallStarted({ plan, flow, call, startedAt }: CallStart): Promise<void> {
  const name = (flow === undefined ? undefined : plan.flows[flow]?.name) ?? plan.name;
  const activities = archiving({ summary: 'List the call', startToCloseTimeout: '10s', scheduleToCloseTimeout: '1m' });
  await activities
    .listLiveCall({ call, flow: name, version: plan.version, startedAt })
    .catch(() => log.warn('The call could not be listed while it was live'));
}

/** The archive holds the call's whole history, so it is made by a workflow that outlives the call's own. */
export async function startArchive(callId: string): Promise<void> {
  await startChild(archive, {
    workflowId: `archive-${callId}`,
    args: [{ callId, workflowId: workflowInfo().workflowId }],
    taskQueue: taskQueues().background,
    priority: PRIORITY.archive,
    parentClosePolicy: ParentClosePolicy.ABANDON,
    staticSummary: 'Archive the call',
  });
}

const RETRY = { initialInterval: '1s', maximumInterval: '1m' } as const;

const storing = (summary: string) =>
  archiving({ summary, startToCloseTimeout: '5m', heartbeatTimeout: '15s', retry: RETRY });

export async function archive({ callId, workflowId }: { callId: string; workflowId: string }): Promise<void> {
  const { recorded } = await storing('Store the history, trace and recording').archiveCall({ workflowId });
  if (recorded) await transcript(callId);
}

/** Started on the build that stepped a call, when another build is to archive it. That one then finds it stored. */
export async function archiveHere(workflowId: string): Promise<void> {
  const { archiveCall } = proxyActivities<ArchiveActivities>({ startToCloseTimeout: '5m', retry: RETRY });
  await archiveCall({ workflowId });
}

/** The last step of an archive. It runs as a workflow of its own only for a transcript found on the wrong queue. */
export async function transcript(callId: string): Promise<void> {
  try {
    await archiving({
      summary: 'Make the backup transcript',
      taskQueue: taskQueues().analysis,
      startToCloseTimeout: '4h',
      heartbeatTimeout: '2m',
      retry: { ...RETRY, maximumAttempts: 5 },
    }).transcribeCall(callId);
  } catch (error) {
    await storing('Mark the backup transcript as failed').transcriptFailed(callId, rootCause(error) ?? 'Unknown error');
  }
}
