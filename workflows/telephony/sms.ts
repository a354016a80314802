import { proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { idempotencyKey, type JobResult, type ToolJob } from '../../engine/call/job.js';
import { TOO_LATE } from '../../engine/tools/attempts.js';
import type { InputOf } from '../../engine/tools/built-ins.js';
import { ATTEMPT_MS, carrierFailure } from './carrier.js';

export interface SmsRequest {
  callId: string;
  job: ToolJob;
  /** The number that the caller knows, used when the project names no sender. */
  from?: string | null;
  /** Default: the workflow's own. */
  taskQueue?: string;
}

/** The `sms` tool. It is tried once, since a carrier cannot tell a retry from a second message. It never throws. */
export async function runSms({ to, text }: InputOf<'sms'>, request: SmsRequest): Promise<JobResult> {
  const { callId, job, from = null, taskQueue } = request;
  const leftMs = job.deadlineAt - Date.now();
  if (leftMs <= 0) return TOO_LATE;
  const { sendText } = proxyActivities<Activities>({
    summary: `Send a text, for ${job.visit}`,
    taskQueue,
    scheduleToStartTimeout: leftMs,
    startToCloseTimeout: ATTEMPT_MS,
    retry: { maximumAttempts: 1 },
  });
  try {
    const key = idempotencyKey(callId, job);
    const id = await sendText({ call: callId, key, to, from, text, deadlineAt: job.deadlineAt });
    return { status: 'ok', value: { id }, attempts: 1 };
  } catch (error) {
    return { ...carrierFailure(error), attempts: 1 };
  }
}
