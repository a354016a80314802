import { patched, workflowInfo } from '@temporalio/workflow';
import { errorOf, openingFor } from '../../engine/actions/entries.js';
import { settingOf } from '../../engine/actions/starts.js';
import { idempotencyKey, type JobResult } from '../../engine/call/job.js';
import { maskValues } from '../../engine/sealed.js';
import {
  attemptUntilSettled,
  DEFERRED_RETRY_POLICY,
  failed,
  notStarted,
  TOO_LATE,
} from '../../engine/tools/attempts.js';
import {
  type BuiltInName,
  builtIn,
  type Effects,
  type InputOf,
  readInvocation,
  runEffect,
  runsIn,
} from '../../engine/tools/built-ins.js';
import { runWait, UNANSWERED_QUESTION } from '../../engine/tools/effects.js';
import { toolRequest } from '../../engine/tools/request.js';
import { actionActivities } from '../activities.js';
import { runTool, type ToolTiming } from '../jobs/run-tool.js';
import { runSms } from '../telephony/sms.js';
import type { Step } from './action-context.js';
import { callBack } from './call-back.js';
import { announce } from './webhook.js';

const DEFERRED_TIMING: ToolTiming = {
  queue: 'promises',
  retryPolicy: DEFERRED_RETRY_POLICY,
  // Nobody is on hold, so a busy worker is given time before its work is called unknown.
  heartbeatTimeoutMs: 10_000,
  graceMs: 0,
};

/** The waits grow, and are spread, so that thousands of actions behind one slow tool cost the workers little. */
const SLOT_WAIT = { firstMs: 1000, longestMs: 5 * 60_000 };

function slotWaiter({ context, job }: Step): () => Promise<boolean> {
  const clock = context.clock(`Wait for a turn at ${job.tool}`);
  let waits = 0;
  return async () => {
    const message = `Waiting for a turn: many requests to ${job.tool} are in flight.`;
    if (waits === 0) await context.record('waiting', message);
    const waitMs = Math.min(SLOT_WAIT.firstMs * 2 ** waits++, SLOT_WAIT.longestMs) * (0.5 + Math.random());
    return clock.sleepUntil(Math.min(Date.now() + Math.round(waitMs), job.deadlineAt));
  };
}

function sendSms(input: InputOf<'sms'>, step: Step): Promise<JobResult> {
  const { context, start, job } = step;
  const { id: callId, direction, from, to } = start.call;
  const sender = { callId, from: direction === 'inbound' ? to : from, queue: 'promises' } as const;
  const attempt = async () => ({ result: await runSms(input, job, sender), retry: false });
  const world = { ...context.clock('Wait to send'), attempt, waitForSlot: slotWaiter(step) };
  return attemptUntilSettled(world, job.deadlineAt, DEFERRED_RETRY_POLICY);
}

function ownTool(step: Step): Promise<JobResult> {
  const { context, start, job } = step;
  const clock = context.clock('Wait to retry');
  return runTool(toolRequest(start, job), job.visit, DEFERRED_TIMING, {
    now: clock.now,
    waitForSlot: slotWaiter(step),
    async retrying(result, at) {
      const error = errorOf(result);
      await context.backOff('attempt_failed', `${job.tool}: ${error?.message}`, at, error);
    },
    async sleepUntil(at) {
      if (!(await clock.sleepUntil(at))) return false;
      await context.record('attempt', `Trying ${job.tool} again.`, { status: 'running', nextAt: null });
      return !context.cancelled;
    },
  });
}

async function wait({ until }: InputOf<'wait'>, { context, job }: Step): Promise<JobResult> {
  await context.record('waiting', 'Waiting, as the flow asks.', { status: 'waiting', nextAt: until });
  return runWait(until, job.deadlineAt, context.clock(`Wait, for ${job.visit}`));
}

/** A question is an entry of its own, unless asking it is the whole action. */
async function askStaff(
  { title, details, choices }: InputOf<'ask_staff'>,
  { context, start, slots, job }: Step,
): Promise<JobResult> {
  const id = idempotencyKey(start.call.id, job);
  const { request } = context;
  const isOwnEntry = id !== request.id;
  const parentId = isOwnEntry ? request.id : (request.parentId ?? null);
  const question = { title, details, choices };
  const opening = openingFor(request.origin, slots, { kind: 'question', ...question, promisedBy: job.visit, parentId });
  const asking = context.ask(id, maskValues(choices), job.deadlineAt, async () => {
    if (isOwnEntry) await context.record('waiting', `Waiting for staff: ${title}`, { status: 'waiting' });
    const { workflowId } = workflowInfo();
    const change = { status: 'needs_staff', error: null, deadlineAt: job.deadlineAt, workflowId } as const;
    await context.record('asked', 'Asked staff.', change, { id, opening });
    const data = maskValues({ action_id: id, call_id: opening.callId, flow: opening.flow, ...question });
    await announce({ id: `${id}-asked${request.run}`, type: 'action.needs_staff', at: Date.now(), data });
  });
  const answer = await asking.catch(async (error: unknown) => {
    const message = 'The flow that asked was stopped in Temporal.';
    const change = { status: 'failed', error: errorOf(failed(message, 'terminated')) } as const;
    if (isOwnEntry && patched('close-question')) await context.record('failed', message, change, { id });
    throw error;
  });
  if (answer) return { status: 'ok', value: { choice: answer.choice, note: answer.note ?? null } };

  const result = context.cancelled ? failed('The question was withdrawn.', 'cancelled') : UNANSWERED_QUESTION;
  const status = context.cancelled ? 'cancelled' : 'failed';
  const error = errorOf(result);
  if (isOwnEntry) await context.record(status, error?.message ?? '', { status, error }, { id });
  return result;
}

const EFFECTS: Effects<BuiltInName<'action'>, Step, Promise<JobResult>> = {
  sms: sendSms,
  callback: callBack,
  wait,
  ask_staff: askStaff,
};

/** Does one tool's work with no caller waiting, and gives its one result. */
export async function perform(step: Step): Promise<JobResult> {
  const { context, start, job } = step;
  const { tool, args } = job;
  if (context.cancelled) return notStarted('It was cancelled before it began.', 'cancelled');
  if (Date.now() >= job.deadlineAt && !builtIn(tool)?.runsOverdue) return TOO_LATE;
  if (!runsIn('action', tool)) return ownTool(step);
  const setting = settingOf(start, args, Date.now());
  // A tool that may wait for days is read by an activity, so that no later release can read it another way.
  const invocation = runsIn('call', tool)
    ? readInvocation(tool, args, setting)
    : await actionActivities(`Read the arguments of ${tool}`).readOrder(tool, args, setting);
  return runEffect(EFFECTS, invocation, step);
}
