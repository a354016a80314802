import type { JobResult } from '../call/job.js';

/** One try at a job. `retry` means that another could help and would be safe. */
export interface Attempt {
  result: JobResult;
  retry: boolean;
  /** The least wait that the backend asked for. */
  waitMs?: number;
}

export interface RetryPolicy {
  firstWaitMs: number;
  longestWaitMs: number;
  mostAttempts: number;
}

/** A caller is on hold, and would rather hear of a failure than sit through more tries. */
export const LIVE_RETRY_POLICY: RetryPolicy = { firstWaitMs: 200, longestWaitMs: 1000, mostAttempts: 3 };
/** About a day of tries, which keeps a history well below Temporal's limits. */
export const DEFERRED_RETRY_POLICY: RetryPolicy = { firstWaitMs: 1000, longestWaitMs: 15 * 60_000, mostAttempts: 100 };

/** Time as a workflow or a simulation keeps it. */
export interface Clock {
  now(): number;
  /** Resolves false if the work was called off. It may end early, when a person asks for a retry. */
  sleepUntil(at: number): Promise<boolean>;
}

export interface Attempter extends Clock {
  /** `inDoubt`: an earlier attempt may have taken effect, so only an idempotent tool may run. */
  attempt(number: number, inDoubt: boolean): Promise<Attempt>;
  /** Told of each attempt that will be followed by another. */
  retrying?(result: JobResult, at: number): Promise<void>;
  /** Waits after a worker has turned the attempt away. Resolves false if the work was called off. */
  waitForSlot?(): Promise<boolean>;
}

export const notStarted = (message: string, code = 'deadline'): JobResult => ({ status: 'not_started', message, code });

export const failed = (message: string, code: string): JobResult => ({ status: 'failed', message, code });

export const WORKER_LOST = 'worker_lost';

/** The code of an attempt that a worker turned away, because the tool holds its whole share of the slots. */
export const NO_SLOT = 'no_slot';

export const TOO_LATE = notStarted('The deadline passed before the work could begin.');

/** A later failure does not undo what an earlier attempt may have done, so the less certain result stands. */
const DOUBT = { not_started: 0, failed: 1, unknown: 2, ok: 3 };

/** Tries until there is a result that stands, and never begins at or after the deadline. */
export async function attemptUntilSettled(
  world: Attempter,
  deadlineAt: number,
  retryPolicy: RetryPolicy,
): Promise<JobResult> {
  let standing = TOO_LATE;
  let attempts = 0;
  while (world.now() < deadlineAt) {
    const { result, retry, waitMs = 0 } = await world.attempt(attempts + 1, standing.status === 'unknown');
    const turnedAway = result.status === 'not_started' && result.code === NO_SLOT;
    if (turnedAway && (await world.waitForSlot?.())) continue;
    if (result.status !== 'not_started') attempts++;
    if (DOUBT[result.status] >= DOUBT[standing.status]) standing = result;
    if (!retry || result.status === 'not_started' || attempts >= retryPolicy.mostAttempts) break;
    // A lost worker has cost time already, and says nothing about the backend's load.
    if (result.status === 'unknown' && result.code === WORKER_LOST) continue;
    const backoffMs = Math.min(retryPolicy.firstWaitMs * 2 ** (attempts - 1), retryPolicy.longestWaitMs);
    const at = world.now() + Math.max(backoffMs, waitMs);
    if (at >= deadlineAt) break;
    await world.retrying?.(result, at);
    if (!(await world.sleepUntil(at))) break;
  }
  return { ...standing, attempts };
}
