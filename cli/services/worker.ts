import { createActionActivities } from '../../activities/actions.js';
import { createArchiveActivities } from '../../activities/archive.js';
import { createCleanupActivities } from '../../activities/cleanup.js';
import { createDreamActivities } from '../../activities/dream.js';
import { createPrepareActivities } from '../../activities/prepare.js';
import { withSlotShares } from '../../activities/slot-shares.js';
import { createTelephonyActivities } from '../../activities/telephony.js';
import { createToolActivities } from '../../activities/tools.js';
import { createVerdictActivities } from '../../activities/verdict.js';
import { blobUses } from '../../adapters/database/blob-uses.js';
import { versionsOf } from '../../adapters/database/releases.js';
import { type RunningWorkers, startWorkers } from '../../adapters/temporal/worker.js';
import { isRecorded } from '../../gateway/config.js';
import { scheduleRetention } from '../../postflow/privacy/retention.js';
import type { RecoveryDependencies } from '../../postflow/recovery/starts.js';
import { createSweeper } from '../../postflow/recovery/sweep.js';
import { contentSchedules } from '../../preflow/schedules.js';
import { QUEUE_KINDS, type QueueKind, type TaskQueues } from '../../workflows/names.js';
import { forCallers, projectModels } from '../config.js';
import type { Context } from '../context.js';
import { openParts } from '../context.js';
import { endAbandonedCalls, serveBuild } from './upgrades.js';

/** A caller whose gateway has gone too hears nothing for this long. */
const SWEEP_EVERY_MS = 5000;
const CHECK_CALLS_EVERY_MS = 60_000;
/** It lists every waiting action, of which there may be many thousands. */
const CHECK_ACTIONS_EVERY_MS = 10 * 60_000;
const FOLLOW_RELEASES_EVERY_MS = 2000;
/** Schedules are listed again this often even with no new release, in case someone deleted one. */
const RECHECK_SCHEDULES_MS = 10 * 60_000;

/** Tools mostly wait for the network, so one process can hold many. The rest is heavier, and can queue. */
const ACTIVITIES_AT_ONCE: Record<QueueKind, number> = {
  live: 500,
  background: 50,
  promises: 500,
  archives: 20,
  // There is one recogniser for transcripts, so more would only wait for it.
  analysis: 4,
};

/** What `--only` chooses between. `background` is every queue but the live one. */
export type QueueName = 'live' | 'background';

function queuesServed({ name: _name, live, ...background }: TaskQueues, only?: QueueName): Partial<TaskQueues> {
  return { ...(only !== 'background' && { live }), ...(only !== 'live' && background) };
}

/** Workers on the named task queues, until the context closes. */
export async function runWorkers(context: Context, queues: Partial<TaskQueues>): Promise<RunningWorkers> {
  const { logger } = context;
  const [{ version, settings }, activities] = await Promise.all([context.temporal(), createActivities(context)]);
  // Nobody waits to cancel these, and hundreds of them beating twice a second would keep Temporal busy.
  const activitiesOnly = { workflowBundle: undefined, maxHeartbeatThrottleInterval: '2s' } as const;
  const shared = { ...activities, ...withSlotShares(activities, ACTIVITIES_AT_ONCE.promises, logger) };
  const differences = {
    live: {
      workerDeploymentOptions: { useWorkerVersioning: true, version, defaultVersioningBehavior: 'PINNED' } as const,
    },
    background: {},
    promises: { ...activitiesOnly, activities: shared },
    archives: activitiesOnly,
    analysis: activitiesOnly,
  };
  const workers = await startWorkers({
    settings,
    activities,
    payloadKeys: context.config.payloadKeys,
    values: await context.blobs(),
    logger,
    queues: QUEUE_KINDS.flatMap((kind) => {
      const taskQueue = queues[kind];
      const slots = { maxConcurrentActivityTaskExecutions: ACTIVITIES_AT_ONCE[kind] };
      return taskQueue === undefined ? [] : [{ taskQueue, ...slots, ...differences[kind] }];
    }),
  });
  context.defer(workers.stop);
  return workers;
}

/**
 * Keeps up with what is published: loads its tools before a caller needs them, and keeps its content Schedules.
 * So a publish or a rollback is one row in the database, and cannot be left half done.
 */
async function followReleases(context: Context): Promise<void> {
  const { temporal, releases, versions, tools } = await openParts(context, 'temporal', 'releases', 'versions', 'tools');
  const { client, queues } = temporal;
  const schedules = contentSchedules({ client, releases, taskQueue: queues.background, group: 'published' });
  let done = '';
  async function follow(): Promise<void> {
    const inUse = (await releases.current()).flatMap(versionsOf);
    const goal = `${inUse} ${Math.floor(Date.now() / RECHECK_SCHEDULES_MS)}`;
    if (goal === done) return;
    const plans = await Promise.all(inUse.map(versions.planOf));
    for (const plan of plans) await tools.warm(await versions.folderOf(plan.version), plan);
    await schedules.keepOnly(plans);
    done = goal;
  }
  context.repeat(follow, FOLLOW_RELEASES_EVERY_MS, 'Could not follow the published flows');
}

export async function recoveryDependencies(context: Context): Promise<RecoveryDependencies> {
  const { temporal, ...parts } = await openParts(context, 'temporal', 'database', 'blobs', 'telephony');
  return { ...parts, ...temporal, logger: context.logger };
}

/** Finishes the calls and actions whose workflows are stopped from outside, until the context closes. */
async function watchForStoppedWorkflows(context: Context): Promise<void> {
  const { sweep, checkLiveCalls, checkUnfinishedActions } = createSweeper(await recoveryDependencies(context));
  const failure = 'Could not look for stopped workflows';
  context.repeat(sweep, SWEEP_EVERY_MS, failure);
  context.repeat(checkLiveCalls, CHECK_CALLS_EVERY_MS, failure);
  context.repeat(checkUnfinishedActions, CHECK_ACTIONS_EVERY_MS, failure);
}

/** All that `riff worker` does. Its `drain` returns once it can stop without leaving a call with no worker. */
export async function startWorker(context: Context, only?: QueueName) {
  const temporal = await context.temporal();
  const queues = queuesServed(temporal.queues, only);
  const workers = await runWorkers(context, queues);
  await followReleases(context);
  const retain = () => scheduleRetention(temporal);
  if (context.config.retention.days) context.repeat(retain, RECHECK_SCHEDULES_MS, 'Could not schedule retention');
  if (only !== 'live') await Promise.all([endAbandonedCalls(context), watchForStoppedWorkflows(context)]);
  const drain = only === 'background' ? undefined : await serveBuild(context, workers);
  return { ...workers, drain, queues: Object.values(queues) };
}

/** Every activity, with its dependencies. */
async function createActivities(context: Context) {
  await context.checkKeys();
  const { config, vault, logger } = context;
  const parts = await openParts(context, 'database', 'blobs', 'versions', 'releases', 'speech', 'models', 'telephony');
  const [temporal, runner] = await Promise.all([context.temporal(), context.tools()]);
  const deps = { ...parts, ...temporal, runner, vault, logger, clips: parts.speech.clips, config: config.config };
  const recording = { isRecorded: (flow: string) => isRecorded(config, flow), transcribes: config.backup_transcript };
  const dreaming = { settings: config.dreaming, dialPolicy: forCallers(config).dialPolicy };
  return {
    ...createActionActivities({ ...deps, config, env: config.env }),
    ...createArchiveActivities({ ...deps, ...recording }),
    ...createCleanupActivities({ ...deps, retentionDays: config.retention.days }),
    ...createDreamActivities({ ...parts, ...dreaming, projectModels: projectModels(config) }),
    ...createPrepareActivities({ ...deps, uses: blobUses(parts.database) }),
    ...createTelephonyActivities(deps),
    ...createToolActivities({ runner, folderOf: parts.versions.folderOf }),
    ...createVerdictActivities(deps),
  };
}
