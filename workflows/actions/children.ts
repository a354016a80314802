import { defineSignal, startChild } from '@temporalio/workflow';
import { ACTION_WORKFLOW, type ActionRequest, actionSummary, actionWorkflowId } from '../../engine/actions/messages.js';
import { taskQueues } from '../task-queues.js';

/** Tells a held action that its call is over. */
export const releaseSignal = defineSignal('release');

/** Starts work that outlives this workflow. An id is started once, ever: asking again is a success. */
export async function startAbandoned(
  type: string,
  workflowId: string,
  staticSummary: string,
  argument: unknown,
): Promise<void> {
  try {
    await startChild(type, {
      workflowId,
      staticSummary,
      args: [argument],
      taskQueue: taskQueues().background,
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError')) throw error;
  }
}

export const startAction = (request: ActionRequest): Promise<void> =>
  startAbandoned(ACTION_WORKFLOW, actionWorkflowId(request), actionSummary(request), request);
