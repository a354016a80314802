import type { RecoveryDependencies } from '../../postflow/recovery/starts.js';
import { createSweeper } from '../../postflow/recovery/sweep.js';
import type { Context } from '../context.js';
import { openParts } from './parts.js';
import { repeat } from './repeat.js';

/** A caller whose gateway has gone too hears nothing for this long. */
const SWEEP_EVERY_MS = 5000;
const CHECK_CALLS_EVERY_MS = 60_000;
/** It lists every waiting action, of which there may be many thousands. */
const CHECK_ACTIONS_EVERY_MS = 10 * 60_000;

export async function recoveryDependencies(context: Context): Promise<RecoveryDependencies> {
  const { temporal, ...parts } = await openParts(context, 'temporal', 'database', 'blobs', 'telephony');
  return { ...parts, ...temporal, logger: context.logger };
}

/** Finishes the calls and actions whose workflows are stopped from outside, until the context closes. */
export async function watchForStoppedWorkflows(context: Context): Promise<void> {
  const { sweep, checkLiveCalls, checkUnfinishedActions } = createSweeper(await recoveryDependencies(context));
  const every = (ms: number, work: () => Promise<void>) =>
    context.defer(repeat(work, ms, context.logger, 'Could not look for stopped workflows'));
  every(SWEEP_EVERY_MS, sweep);
  every(CHECK_CALLS_EVERY_MS, checkLiveCalls);
  every(CHECK_ACTIONS_EVERY_MS, checkUnfinishedActions);
}
