import type { JobResult } from '../call/job.js';
import { type Clock, failed } from './attempts.js';

export async function runWait(until: number, deadlineAt: number, clock: Clock): Promise<JobResult> {
  if (until > deadlineAt) return failed('The wait would end after its deadline.', 'deadline');
  while (clock.now() < until) {
    if (!(await clock.sleepUntil(until))) return failed('The wait was called off.', 'cancelled');
  }
  return { status: 'ok', value: null };
}
