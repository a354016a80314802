import {
  ActivityFailure,
  CancellationScope,
  ChildWorkflowFailure,
  executeChild,
  isCancellation,
  patched,
} from '@temporalio/workflow';
import { idempotencyKey, type JobResult } from '../../engine/call/job.js';
import { describeEnding } from '../../engine/call/outcomes.js';
import type { InputOf } from '../../engine/tools/built-ins.js';
import { type CallResult, type Dialler, runCallback } from '../../engine/tools/callback.js';
import { actionActivities, activities, taskQueue } from '../activities.js';
import { type CallArguments, callStartOptions } from '../messages.js';
import { CALL_WORKFLOW, PRIORITY } from '../names.js';
import type { Step } from './action-context.js';

/** The server retries for this long at no cost in history. Then the hours, the deadline and a cancel are looked at. */
const LINE_WAIT_MS = 5 * 60_000;

const WAITING = { outside_hours: 'Waiting for the allowed hours.', retry: 'Waiting to call again.' };
const NOT_THROUGH = { kind: 'failed', message: 'The last call did not get through.', code: null } as const;

function takeLine(callId: string, number: string, deadlineAt: number) {
  const lines = activities('Check the do-not-call list and wait for a line', {
    queue: 'promises',
    priority: PRIORITY.lineCheck,
    startToCloseTimeout: '10s',
    scheduleToCloseTimeout: Math.max(1000, Math.min(LINE_WAIT_MS, deadlineAt - Date.now())),
    retry: { initialInterval: '1s', backoffCoefficient: 1.2, maximumInterval: '10s' },
  });
  return lines.takeLine(callId, number).catch((error: unknown) => {
    if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
    return 'none_free' as const;
  });
}

/** The `callback` tool: the engine's rules, with real lines and real calls. */
export function callBack(input: InputOf<'callback'>, { context, start, job }: Step): Promise<JobResult> {
  const { run } = context.request;
  // A call's id is never used twice, so a retry by staff needs new ones.
  const id = `${idempotencyKey(start.call.id, job)}-${run === 1 ? '' : `retry${run - 1}-`}call`;
  const dialler: Dialler = {
    ...context.clock('Wait to call'),
    takeLine: (callId) => takeLine(callId, input.to, job.deadlineAt),
    releaseLine: (callId) =>
      CancellationScope.nonCancellable(() => actionActivities('Free the line').releaseLine(callId)),
    waiting: (why, nextAt) => context.backOff('waiting', WAITING[why], nextAt, why === 'retry' ? NOT_THROUGH : null),
    async dial(outbound, { attempt, ringForMs }) {
      const callId = outbound.call.id;
      const message = `Calling, attempt ${attempt} of ${input.attempts}.`;
      const type = attempt === 1 ? 'dialled' : 'attempt';
      // Not awaited: the call must not drift out of the allowed hours while the database is slow.
      void context.record(type, message, { status: 'running', nextAt: null }, { callId });
      const result = await executeChild<(args: CallArguments) => Promise<CallResult>>(CALL_WORKFLOW, {
        ...callStartOptions({ start: outbound, ringForMs }),
        taskQueue: taskQueue('live'),
        // Whatever becomes of the action, nobody is cut off mid-sentence.
        parentClosePolicy: 'ABANDON',
        cancellationType: 'ABANDON',
      });
      await context.record('step', `The call ended as ${describeEnding(result)}`, {}, { callId });
      return result;
    },
  };
  return runCallback({ start, id, input, deadlineAt: job.deadlineAt }, dialler).catch((error: unknown) => {
    if (!(error instanceof ChildWorkflowFailure) || isCancellation(error) || !patched('stopped-callback')) throw error;
    return { status: 'unknown', message: 'The workflow of its call was stopped in Temporal.', code: 'terminated' };
  });
}
