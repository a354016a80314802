import { proxyActivities } from '@temporalio/workflow';
import type { TelephonyActivities } from '../../activities/types.js';
import { idempotencyKey, type Job, type JobResult } from '../../engine/call/job.js';
import { ATTEMPT_MS, carrierFailure } from './carrier.js';

/** Ten parts of 153 characters, which is as long as carriers will join. */
const MAX_TEXT_CHARS = 1530;

export interface SmsRequest {
  callId: string;
  job: Extract<Job, { kind: 'tool' }>;
  /** The number that the caller knows, used when the project names no sender. */
  from?: string | null;
  /** Default: the workflow's own. */
  taskQueue?: string;
}

/** The `sms` tool. It is tried once, since a carrier cannot tell a retry from a second message. It never throws. */
export async function runSms({ callId, job, from = null, taskQueue }: SmsRequest): Promise<JobResult> {
  const { to, text } = job.args;
  if (typeof to !== 'string' || !to) return { status: 'failed', message: 'sms has no number in "to".' };
  const words = typeof text === 'number' ? String(text) : text;
  if (typeof words !== 'string' || !words.trim()) return { status: 'failed', message: 'sms has no words in "text".' };
  if (words.length > MAX_TEXT_CHARS) {
    return { status: 'failed', message: `A text may have at most ${MAX_TEXT_CHARS} characters.` };
  }
  const leftMs = job.deadlineAt - Date.now();
  if (leftMs <= 0) return { status: 'not_started', message: 'Its deadline had passed.' };
  const { sendText } = proxyActivities<TelephonyActivities>({
    summary: `Send a text, for ${job.visit}`,
    taskQueue,
    scheduleToStartTimeout: leftMs,
    startToCloseTimeout: ATTEMPT_MS,
    retry: { maximumAttempts: 1 },
  });
  try {
    const key = idempotencyKey(callId, job);
    const id = await sendText({ call: callId, key, to, from, text: words, deadlineAt: job.deadlineAt });
    return { status: 'ok', value: { id }, attempts: 1 };
  } catch (error) {
    return { ...carrierFailure(error), attempts: 1 };
  }
}
