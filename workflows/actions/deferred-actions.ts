import { CancellationScope, log } from '@temporalio/workflow';
import { afterwards, type ParentAction } from '../../engine/actions/afterwards.js';
import { queuedUpdate } from '../../engine/actions/entries.js';
import { ACTION_FORMAT, type ActionRequest } from '../../engine/actions/messages.js';
import { idempotencyKey, type Job, type JobResult } from '../../engine/call/job.js';
import type { CallStart, CallState } from '../../engine/call/state.js';
import { planOf } from '../../engine/step.js';
import { activities, reasonOf } from '../activities.js';
import { AFTER_CALL_WORKFLOW, actionWorkflowId, afterWorkflowId } from '../names.js';
import { startAbandoned, startAction } from './children.js';

/** Longer than any call. The end of a call releases its actions, however it ends, so this is only a last resort. */
const HOLD_MS = 5 * 3_600_000;

const LISTING_MS = 1000;

/** On the call's own queue, so that no backlog hides an action. If the database is away, the action lists itself later. */
function listAction(request: ActionRequest): Promise<void> {
  const once = { scheduleToCloseTimeout: LISTING_MS, retry: { maximumAttempts: 1 } };
  return activities('Put the promise in the staff queue', once)
    .recordActions([queuedUpdate(request, actionWorkflowId(request), Date.now())])
    .catch(() => log.warn('A promise could not be put in the staff queue at once'));
}

/** What one call, or one flow with no caller, leaves to be done when it is over. */
export class DeferredActions {
  /** The ids of the actions that wait for the end. */
  readonly held: string[] = [];

  constructor(
    private readonly start: CallStart,
    private readonly parent?: ParentAction & { deadlineAt: number },
  ) {}

  /** `ok` only once the action has a workflow of its own, which no fate of this one can undo. */
  async defer(job: Extract<Job, { kind: 'defer' }>): Promise<JobResult> {
    const { start: origin, parent } = this;
    const id = idempotencyKey(origin.call.id, job);
    const heldUntil = parent?.deadlineAt ?? origin.startedAt + Math.max(HOLD_MS, origin.maxDurationMs ?? 0);
    const deferred = { id, action: job.action, origin, parentId: parent?.id, heldUntil };
    const request: ActionRequest = { format: ACTION_FORMAT, run: 1, ...deferred };
    this.held.push(id);
    await startAction(request);
    // Listing it must not make an action that stands miss the deadline for saying so.
    if (!parent && job.deadlineAt - Date.now() > 3 * LISTING_MS) await listAction(request);
    return { status: 'ok', value: { id } };
  }

  /** Hands everything to a workflow that outlives this one. Call it once, when no job is open. It never throws. */
  async release(state: CallState): Promise<void> {
    const { start, held, parent } = this;
    try {
      const work = afterwards(start, state, held, Date.now(), parent);
      const isEmpty = !work.ended && work.held.length + work.actions.length + work.entries.length === 0;
      if (isEmpty) return;
      const workflowId = afterWorkflowId(start.call.id, parent);
      await CancellationScope.nonCancellable(() =>
        startAbandoned(AFTER_CALL_WORKFLOW, workflowId, `After ${planOf(start).name}`, work),
      );
    } catch (error) {
      log.error('The work after a call could not be started', { error: reasonOf(error) });
    }
  }
}
