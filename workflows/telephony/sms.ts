import { idempotencyKey, type JobResult, type ToolJob } from '../../engine/call/job.js';
import { TOO_LATE } from '../../engine/tools/attempts.js';
import type { InputOf } from '../../engine/tools/built-ins.js';
import { activities } from '../activities.js';
import { ATTEMPT_MS, carrierFailure } from './carrier.js';

/**
 * The `sms` tool. It is tried once, since a carrier cannot tell a retry from a second message. It never throws.
 * `from` is the number that the caller knows, used when the project names no sender.
 */
export async function runSms(
  { to, text }: InputOf<'sms'>,
  job: ToolJob,
  { callId, from, queue }: { callId: string; from: string | null; queue?: 'promises' },
): Promise<JobResult> {
  const leftMs = job.deadlineAt - Date.now();
  if (leftMs <= 0) return TOO_LATE;
  const { sendText } = activities(`Send a text, for ${job.visit}`, {
    queue,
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
