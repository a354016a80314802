import { isCancellation } from '@temporalio/workflow';
import type { JobResult } from '../../engine/call/job.js';
import {
  type Attempt,
  type Attempter,
  attemptUntilSettled,
  notStarted,
  type RetryPolicy,
  WORKER_LOST,
} from '../../engine/tools/attempts.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import { activities, NEVER_TAKEN, reasonOf, wasNeverTaken } from '../activities.js';

export interface ToolTiming {
  retryPolicy: RetryPolicy;
  /** A worker that is silent for this long is taken for dead. */
  heartbeatTimeoutMs: number;
  graceMs: number;
  /** Default: the workflow's own. */
  queue?: 'promises';
  /** An earlier run of the workflow made the first attempt, which may still be running. */
  moved?: boolean;
}

export const MOVED: JobResult = {
  status: 'unknown',
  message: 'The call went on in a new run before the answer came. The request may have taken effect.',
  code: WORKER_LOST,
};

/** Lets the activity report its own timeout before Temporal does. */
const REPORT_MS = 2000;

function attemptThatBroke(error: unknown): Attempt {
  if (wasNeverTaken(error)) return { result: notStarted(NEVER_TAKEN), retry: false };
  const message = `The worker stopped partway (${reasonOf(error)}). The request may have taken effect.`;
  // Only the next attempt can tell whether the tool is idempotent. If not, it declines to run.
  return { result: { status: 'unknown', message, code: WORKER_LOST }, retry: !isCancellation(error) };
}

/** Each attempt is an activity of its own, because Temporal's retries cannot tell "failed" from "may have happened". */
export function runTool(
  request: ToolRequest,
  purpose: string,
  { retryPolicy, heartbeatTimeoutMs, graceMs, queue, moved = false }: ToolTiming,
  clock: Omit<Attempter, 'attempt'>,
): Promise<JobResult> {
  let rejoin = moved;
  async function attempt(number: number, inDoubt: boolean): Promise<Attempt> {
    if (moved && number === 1) return { result: MOVED, retry: true };
    const leftMs = request.deadlineAt - Date.now();
    const worker = activities(`${request.name}, for ${purpose}${number > 1 ? `, attempt ${number}` : ''}`, {
      queue,
      scheduleToStartTimeout: leftMs,
      startToCloseTimeout: leftMs + graceMs + REPORT_MS,
      heartbeatTimeout: heartbeatTimeoutMs,
      retry: { maximumAttempts: 1 },
    });
    try {
      const answer = await worker.runTool(request, { number, inDoubt, graceMs, rejoin });
      rejoin = false;
      return answer;
    } catch (error) {
      rejoin = true;
      return attemptThatBroke(error);
    }
  }
  return attemptUntilSettled({ ...clock, attempt }, request.deadlineAt, retryPolicy);
}
