import { log, ParentClosePolicy, proxyActivities, rootCause, startChild, workflowInfo } from '@temporalio/workflow';
import type { ArchiveActivities } from '../activities/types.js';
import type { CallStart } from '../engine/call-state.js';
import { taskQueues } from './task-queues.js';

const background = (options: Parameters<typeof proxyActivities>[0]) =>
  proxyActivities<ArchiveActivities>({ taskQueue: taskQueues().background, ...options });

/** Lists a live call. Do not wait for it: the call goes on with no database, and its archive lists it anyway. */
export async function recordCallStarted({ plan, flow, call, startedAt }: CallStart): Promise<void> {
  const name = (flow === undefined ? undefined : plan.flows[flow]?.name) ?? plan.name;
  const activities = background({ summary: 'List the call', startToCloseTimeout: '10s', scheduleToCloseTimeout: '1m' });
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
    parentClosePolicy: ParentClosePolicy.ABANDON,
    staticSummary: 'Archive the call',
  });
}

export async function archive(call: { callId: string; workflowId: string }): Promise<void> {
  const retry = { initialInterval: '1s', maximumInterval: '1m' } as const;
  const storing = (summary: string) =>
    background({ summary, startToCloseTimeout: '5m', heartbeatTimeout: '15s', retry });
  const { recorded } = await storing('Store the history, trace and recording').archiveCall({
    workflowId: call.workflowId,
  });
  if (!recorded) return;
  try {
    await background({
      summary: 'Make the backup transcript',
      startToCloseTimeout: '4h',
      heartbeatTimeout: '2m',
      retry: { ...retry, maximumAttempts: 5 },
    }).transcribeCall(call.callId);
  } catch (error) {
    await storing('Mark the backup transcript as failed').transcriptFailed(
      call.callId,
      rootCause(error) ?? 'Unknown error',
    );
  }
}
