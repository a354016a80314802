import type { FailureKind } from '../../engine/call/job.js';
import { NO_SLOT } from '../../engine/tools/attempts.js';
import { activities, NEVER_TAKEN, reasonOf, thrownBy, wasNeverTaken } from '../activities.js';

/** A carrier may drop a repeated command for 60 s only, so every attempt must fall inside that. */
const RETRY_FOR_MS = 45_000;
/** Just over the adapter's own limit on a request. */
export const ATTEMPT_MS = 12_000;

/** The carrier's commands. */
export const carrier = (summary: string) =>
  activities(summary, {
    startToCloseTimeout: ATTEMPT_MS,
    scheduleToCloseTimeout: RETRY_FOR_MS,
    retry: { initialInterval: 500, maximumAttempts: 4 },
  });

/** Its `code` is `ended` when the leg was gone already. */
export function carrierFailure(error: unknown): { status: FailureKind; message: string; code?: string } {
  if (wasNeverTaken(error)) return { status: 'not_started', message: NEVER_TAKEN };
  const message = reasonOf(error);
  const type = thrownBy(error)?.type;
  if (type === NO_SLOT) return { status: 'not_started', message, code: type };
  if (type === 'refused' || type === 'ended') return { status: 'failed', message, code: type };
  return { status: type === 'not_started' ? type : 'unknown', message };
}
