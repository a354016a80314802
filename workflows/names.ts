// What Temporal knows Riff's work by. These names are in histories, so none may change. Adapters and post-flow import it too.

import { type ActionRequest, actionName } from '../engine/actions/messages.js';

export const CALL_WORKFLOW = 'call';
export const AFTER_CALL_WORKFLOW = 'afterCall';
export const ACTION_WORKFLOW = 'action';

export const STAFF_UPDATE = 'staff';
/** Tells a held action that its call is over. */
export const RELEASE_SIGNAL = 'release';

type ActionRun = Pick<ActionRequest, 'id' | 'run'>;

export const callWorkflowId = (callId: string): string => `call-${callId}`;

export const archiveWorkflowId = (callId: string): string => `archive-${callId}`;

/** What follows the kind in a workflow's id: the id of its call or action. */
export const idIn = (workflowId: string): string => workflowId.slice(workflowId.indexOf('-') + 1);

export const afterWorkflowId = (callId: string, parent?: ActionRun): string =>
  parent ? `after-${parent.id}-run${parent.run}` : `after-${callId}`;

export const actionWorkflowId = ({ id, run }: ActionRun): string =>
  run === 1 ? `action-${id}` : `action-${id}-retry-${run - 1}`;

/** For the Temporal UI, so it holds nothing that a caller said. */
export const actionSummary = (request: ActionRequest): string =>
  `${actionName(request)}, promised by ${request.action.promisedBy}`.slice(0, 120);

/** All of a deployment's queues, from its name or from either of those that run workflows. */
export function taskQueuesNamed(queue: string) {
  const name = queue.replace(/-(pinned-calls|background)$/, '');
  return {
    /** What the others are named after. Calls ran on it before they were pinned to a build, and may still be open there. */
    name,
    /** Calls, and the jobs that a caller waits for. Only this one is versioned. */
    live: `${name}-pinned-calls`,
    /** Every other workflow, and the activities of pre-flow, content and retention. */
    background: `${name}-background`,
    /** The activities of actions and webhooks. Like the next two it has slots of its own, which no other work can fill. */
    promises: `${name}-promises`,
    archives: `${name}-archives`,
    /** Backup transcripts and dreaming. */
    analysis: `${name}-analysis`,
  };
}

export type TaskQueues = ReturnType<typeof taskQueuesNamed>;

export const QUEUE_KINDS = ['live', 'background', 'promises', 'archives', 'analysis'] as const;

export type QueueKind = (typeof QUEUE_KINDS)[number];

/** Within a queue the lowest goes first. Temporal's default is 3, and activities inherit their workflow's. */
export const PRIORITY = {
  action: { priorityKey: 2 },
  archive: { priorityKey: 4 },
  webhook: { priorityKey: 4 },
  /** So that a dream does not run out of time behind a day's transcripts. */
  dream: { priorityKey: 3 },
  /** Every callback that waits for a line keeps asking. */
  lineCheck: { priorityKey: 5 },
};

/** The header by which an activity knows the run that first asked for it. */
export const ORIGINAL_RUN_HEADER = 'riff-original-run';

export const RESET_REFUSED =
  'A call or an action cannot be reset, since what it did would be done again. Riff finishes it from its original run.';
