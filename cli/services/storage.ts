import { pruneLocalCopies, schedulePruning } from '../../postflow/storage/prune.js';
import type { Context } from '../context.js';
import { checkFreeSpace } from '../disk.js';
import { strandedActions } from '../stranded-actions.js';

const CHECK_SPACE_EVERY_MS = 5 * 60_000;
const ACTIONS_TRIED = 5;
const HOUR_MS = 3_600_000;

/** What a gateway or a worker does for its own machine's disk, until the context closes. */
export function watchLocalDisk(context: Context): void {
  const { config } = context;
  const checkSpace = async () => void checkFreeSpace(config);
  const pruneCopies = async () => void (await pruneLocalCopies(await context.storage(), config.dataDir));
  context.repeat(checkSpace, CHECK_SPACE_EVERY_MS, 'Disk space is running out');
  context.repeat(pruneCopies, HOUR_MS, 'Could not delete unused copies of versions');
}

/** Made again from time to time, in case someone deleted the Schedule. */
export function keepPruning(context: Context): void {
  context.repeat(async () => schedulePruning(await context.temporal()), HOUR_MS, 'Could not schedule pruning');
}

/** A lost `folder.id` changes the task queue, and would leave the waiting actions with no worker. */
export async function checkWaitingActions(context: Context): Promise<void> {
  const [database, temporal] = [await context.database(), await context.temporal()];
  // A database that is away has been warned of.
  const stranded = await strandedActions(database, temporal, ACTIONS_TRIED).catch(() => undefined);
  if (stranded?.elsewhere && !context.config.env.RIFF_TASK_QUEUE) throw stranded.elsewhere;
  const err = stranded?.elsewhere || stranded?.gone;
  if (err) context.logger.warn({ err }, 'Some promises will not be kept');
}
