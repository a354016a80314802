// The parts of built-in tools' effects that are the same in a workflow and in the simulator.
import type { JobResult } from '../call/job.js';
import { type Clock, failed, notStarted } from './attempts.js';

/** A transfer gives up this long before its deadline, so that the flow hears why, and no bridge is made after it moved on. */
export const TRANSFER_MARGIN_MS = 1500;
export const NO_TIME_TO_RING = notStarted('Its deadline left no time to ring. Give the transfer a longer "deadline".');

const TRANSFER_FAILURES = {
  no_phone_line: 'Only a phone call can be transferred.',
  busy: 'The line was busy.',
  no_answer: 'Nobody answered.',
  failed: 'The number could not be reached.',
  not_accepted: 'The call was not accepted.',
  abandoned: 'The caller did not wait.',
};

export const transferFailed = (code: keyof typeof TRANSFER_FAILURES): JobResult =>
  failed(TRANSFER_FAILURES[code], code);

export const UNANSWERED_QUESTION = failed('Nobody answered before the deadline.', 'deadline');

export async function runWait(until: number, deadlineAt: number, clock: Clock): Promise<JobResult> {
  if (until > deadlineAt)
    return failed('The wait would end after its deadline. Give it a longer "deadline".', 'deadline');
  while (clock.now() < until) {
    if (!(await clock.sleepUntil(until))) return failed('The wait was called off.', 'cancelled');
  }
  return { status: 'ok', value: null };
}
