import { CancellationScope, log } from '@temporalio/workflow';
import { DO_NOT_CALL } from '../../engine/actions/callback.js';
import { ACTION_FORMAT } from '../../engine/actions/messages.js';
import { callerOf, numbersLeft } from '../../engine/actions/starts.js';
import { afterCallActions } from '../../engine/after-call.js';
import type { CallStart, CallState } from '../../engine/call-state.js';
import { idempotencyKey, type Job, type JobResult } from '../../engine/job.js';
import { maskValues } from '../../engine/sealed.js';
import { planOf } from '../../engine/step.js';
import { reasonOf } from '../jobs/reason.js';
import type { AfterCall } from './after-call.js';
import { startAbandoned, startAction } from './children.js';
import { openingFor, problemEntry, resultEntries } from './entries.js';

/** Longer than any call, so a held action waits this long only if its call's workflow was terminated. */
const HOLD_MS = 5 * 3_600_000;

/** The action whose flow makes these promises, when it is not a call that does. */
interface Parent {
  id: string;
  run: number;
  deadlineAt: number;
}

/** What one call, or one flow with no caller, leaves to be done when it is over. */
export class Promises {
  private readonly held: string[] = [];

  constructor(
    private readonly start: CallStart,
    private readonly parent?: Parent,
  ) {}

  /** `ok` only once the action has a workflow of its own, which no fate of this one can undo. */
  async defer(job: Extract<Job, { kind: 'defer' }>): Promise<JobResult> {
    const { start: origin, parent } = this;
    const id = idempotencyKey(origin.call.id, job);
    const heldUntil = parent?.deadlineAt ?? origin.startedAt + Math.max(HOLD_MS, origin.maxDurationMs ?? 0);
    this.held.push(id);
    await startAction({
      format: ACTION_FORMAT,
      id,
      run: 1,
      action: job.action,
      origin,
      parentId: parent?.id,
      heldUntil,
    });
    return { status: 'ok', value: { id } };
  }

  /** Hands everything to a workflow that outlives this one. Call it once, when no job is open. It never throws. */
  async release(state: CallState): Promise<void> {
    const id = this.parent?.id ?? this.start.call.id;
    const workflowId = this.parent ? `after-${id}-run${this.parent.run}` : `after-${id}`;
    try {
      const work = this.afterwards(id, state);
      const isEmpty = !work.ended && work.held.length + work.actions.length + work.entries.length === 0;
      if (isEmpty) return;
      await CancellationScope.nonCancellable(() =>
        startAbandoned('afterCall', workflowId, `After ${planOf(this.start).name}`, work),
      );
    } catch (error) {
      log.error('The work after a call could not be started', { error: reasonOf(error) });
    }
  }

  private afterwards(id: string, state: CallState): AfterCall {
    const { start, parent, held } = this;
    const { slots, outcome, now } = state;
    const plan = planOf(start);
    // A flow that was stopped partway has not ended. Its `after_call` runs when a retry ends it.
    const { actions, problems } =
      parent && outcome === null ? { actions: [], problems: [] } : afterCallActions(plan, state);
    const unmade = openingFor(start, slots, {
      kind: 'problem',
      title: 'Work after the call could not be queued',
      promisedBy: 'after_call',
    });
    const work: AfterCall = {
      held,
      actions: actions.map((action, index) => ({ id: `${id}-after${index + 1}`, action, parentId: parent?.id })),
      origin: actions.length > 0 ? start : undefined,
      entries: problems.map((problem, index) => problemEntry(`${id}-problem${index + 1}`, unmade, problem)),
    };
    if (parent) return work;

    const { from, to, direction } = start.call;
    const call = { call_id: id, flow: plan.name, version: plan.version, direction, from, to, outcome, slots };
    const data = maskValues({ ...call, started_at: start.startedAt, ended_at: now });
    work.ended = { id: `${id}-ended`, type: 'call.ended', at: now, data };
    work.entries.push(...resultEntries(start, slots, state.settled, null));
    const numbers = numbersLeft(start, slots);
    if (numbers.length > 0) work.left = { callId: id, numbers };
    if (outcome === DO_NOT_CALL) {
      const opening = { ...unmade, title: 'A caller asked not to be called', promisedBy: state.visit.state };
      work.doNotCall = { id: `${id}-do-not-call`, number: callerOf(start, slots), opening };
    }
    return work;
  }
}
