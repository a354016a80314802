import { defineSignal, startChild } from '@temporalio/workflow';
import type { ActionRequest } from '../../engine/actions/messages.js';
import { originFor } from '../../engine/actions/starts.js';
import { taskQueue } from '../activities.js';
import { ACTION_WORKFLOW, actionSummary, actionWorkflowId, PRIORITY, RELEASE_SIGNAL } from '../names.js';

export const releaseSignal = defineSignal(RELEASE_SIGNAL);

/** Starts work that outlives this workflow. An id is started once, ever: asking again is a success. */
export async function startAbandoned(
  type: string,
  workflowId: string,
  staticSummary: string,
  argument: unknown,
  priority = PRIORITY.action,
): Promise<void> {
  try {
    await startChild(type, {
      workflowId,
      staticSummary,
      priority,
      args: [argument],
      taskQueue: taskQueue('background'),
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError')) throw error;
  }
}

export const startAction = (request: ActionRequest): Promise<void> =>
  startAbandoned(ACTION_WORKFLOW, actionWorkflowId(request), actionSummary(request), {
    ...request,
    origin: originFor(request.origin, [request.action]),
  });
