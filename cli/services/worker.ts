import { contentSchedules } from '../../adapters/catalog/schedules.js';
import { type RunningWorkers, startWorkers } from '../../adapters/temporal/worker.js';
import { scheduleRetention } from '../../postflow/privacy/retention.js';
import type { Context } from '../context.js';
import { createActivities } from './activities.js';
import { repeat } from './repeat.js';

const FOLLOW_RELEASES_EVERY_MS = 2000;
/** Schedules are listed again this often even with no new release, in case someone deleted one. */
const RECHECK_SCHEDULES_MS = 10 * 60_000;

/** Tools mostly wait for the network, so one process can hold many. Background work is heavier, and can queue. */
const LIVE_ACTIVITIES_AT_ONCE = 500;
const BACKGROUND_ACTIVITIES_AT_ONCE = 50;

export type QueueName = 'live' | 'background';

/** Workers on the named task queues, until the context closes. */
export async function runWorkers(
  context: Context,
  queues: Partial<Record<QueueName, string>>,
): Promise<RunningWorkers> {
  const [{ settings }, activities] = await Promise.all([context.temporal(), createActivities(context)]);
  const workers = await startWorkers({
    settings,
    activities,
    payloadKeys: context.config.payloadKeys,
    logger: context.logger,
    queues: Object.entries(queues).map(([name, taskQueue]) => ({
      taskQueue,
      maxConcurrentActivityTaskExecutions: name === 'live' ? LIVE_ACTIVITIES_AT_ONCE : BACKGROUND_ACTIVITIES_AT_ONCE,
    })),
  });
  context.defer(workers.stop);
  return workers;
}

/**
 * Keeps up with what is published: loads its tools before a caller needs them, and keeps its content Schedules.
 * So a publish or a rollback is one row in the database, and cannot be left half done.
 */
async function followReleases(context: Context): Promise<void> {
  const [{ client, queues }, releases, versions, runner] = await Promise.all([
    context.temporal(),
    context.releases(),
    context.versions(),
    context.tools(),
  ]);
  let done = '';
  async function follow(): Promise<void> {
    const inUse = (await releases.current()).flatMap(({ version, canary }) =>
      canary ? [version, canary.version] : [version],
    );
    const goal = `${inUse} ${Math.floor(Date.now() / RECHECK_SCHEDULES_MS)}`;
    if (goal === done) return;
    const plans = await Promise.all(inUse.map(versions.planOf));
    for (const plan of plans) await runner.warm(await versions.folderOf(plan.version), plan);
    await schedules.keepOnly(plans);
    if (context.config.retention.days) await scheduleRetention(client, queues.background);
    done = goal;
  }
  const schedules = contentSchedules({ client, releases, taskQueue: queues.background, group: 'published' });
  context.defer(repeat(follow, FOLLOW_RELEASES_EVERY_MS, context.logger, 'Could not follow the published flows'));
}

/** All that `riff worker` does. */
export async function startWorker(context: Context, only?: QueueName): Promise<RunningWorkers> {
  const { queues } = await context.temporal();
  const workers = await runWorkers(context, only ? { [only]: queues[only] } : queues);
  await followReleases(context);
  return workers;
}
