import { ApplicationFailure, defaultPayloadConverter } from '@temporalio/common';
import {
  type ActivityInterceptorsFactory,
  DefaultLogger,
  type LogEntry,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { ORIGINAL_RUN_HEADER, RESET_REFUSED } from '../../workflows/names.js';
import type { Logger } from '../logger.js';
import { packagePath } from '../package-paths.js';
import { dataConverterFor } from './codec.js';
import type { ValueStore } from './large-values.js';
import type { TemporalSettings } from './settings.js';

/** Refuses an activity that a reset has copied into a new run: the original run has had it done already. */
const refuseAfterReset: ActivityInterceptorsFactory = ({ info }) => ({
  inbound: {
    async execute(input, next) {
      const header = input.headers[ORIGINAL_RUN_HEADER];
      if (header && defaultPayloadConverter.fromPayload(header) !== info.workflowExecution?.runId)
        throw ApplicationFailure.nonRetryable(RESET_REFUSED, 'Reset');
      return next(input);
    },
  },
});

export interface WorkersOptions {
  settings: TemporalSettings;
  payloadKeys: readonly string[];
  values?: ValueStore;
  /** One worker for each, with what differs between them. The last is stopped first, and may rely on the others. */
  queues: (Partial<WorkerOptions> & { taskQueue: string })[];
  activities: object;
  logger: Logger;
}

export type RunningWorkers = Awaited<ReturnType<typeof startWorkers>>;

/** Once the grace is over, an activity that pays no heed to cancellation is failed, so that another worker retries it. */
const abandonAtShutdown: ActivityInterceptorsFactory = (activity) => ({
  inbound: {
    execute(input, next) {
      const running = next(input);
      const cancelled = activity.cancelled.catch((error: unknown) =>
        activity.cancellationDetails?.workerShutdown ? Promise.reject(error) : running,
      );
      return Promise.race([running, cancelled]);
    },
  },
});

const SHARED_OPTIONS = {
  interceptors: { activity: [refuseAfterReset, abandonAtShutdown] },
  // How long a call waits for a dead worker before another takes it. The default is 10 s.
  stickyQueueScheduleToStartTimeout: '1s',
  // Workflow tasks share one thread, and their timeouts run while they wait for it. With the default of 40, a worker that
  // takes over many calls at once times them all out, replays them again, and never catches up. With 4, it lags at 200 calls.
  maxConcurrentWorkflowTaskExecutions: 8,
  maxConcurrentWorkflowTaskPolls: 8,
  maxHeartbeatThrottleInterval: '500ms',
  // Lets a tool that a caller waits for finish, since cutting it short would leave its effect unknown.
  shutdownGraceTime: '10s',
  shutdownForceTime: '15s',
} satisfies Partial<WorkerOptions>;

let runtimeLogger: Logger | undefined;

/** Only ids are passed on: the SDK's other fields can hold payloads. */
function forward({ level, message, meta = {} }: LogEntry): void {
  // Some queues have only activities, by design.
  if (message.startsWith('No workflows registered')) return;
  const { workflowId, workflowType, activityType, attempt, error } = meta;
  const call = typeof workflowId === 'string' ? /^call-(.+)/.exec(workflowId)?.[1] : undefined;
  const fields = { call, workflow: call ? undefined : workflowType, activity: activityType, attempt, err: error };
  runtimeLogger?.[level === 'ERROR' ? 'error' : 'warn'](fields, message);
}

/** The SDK has one runtime for a process. This one logs as Riff does, and leaves signals to the command. */
export function installRuntime(logger: Logger): void {
  const isInstalled = runtimeLogger !== undefined;
  runtimeLogger = logger;
  if (isInstalled) return;
  try {
    Runtime.install({
      logger: new DefaultLogger('WARN', forward),
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
      },
    });
  } catch (err) {
    logger.debug({ err }, 'Using the Temporal runtime that this process has already');
  }
}

/** Every workflow, as the build bundled it, and how its payloads and failures are written. */
export function workflowCode(payloadKeys: readonly string[], values?: ValueStore) {
  const codePath = packagePath(`dist/workflow-bundle${payloadKeys.length > 0 ? '-encrypting' : ''}.js`);
  return { workflowBundle: { codePath }, dataConverter: dataConverterFor(payloadKeys, values) };
}

export async function startWorkers(options: WorkersOptions) {
  const { namespace, ...connectOptions } = options.settings;
  installRuntime(options.logger);
  const connection = await NativeConnection.connect(connectOptions);
  const shared = {
    ...SHARED_OPTIONS,
    connection,
    namespace,
    activities: options.activities,
    ...workflowCode(options.payloadKeys, options.values),
  };
  const workers = await Promise.all(options.queues.map((queue) => Worker.create({ ...shared, ...queue })));
  const shutDown = (worker: Worker | undefined) => worker?.getState() === 'RUNNING' && worker.shutdown();
  // A process with one queue dead would look healthy and do half its job, so the first to stop takes the rest along.
  const dismissed = new Set<Worker>();
  const runs = workers.map((worker) => worker.run().finally(() => dismissed.has(worker) || workers.forEach(shutDown)));
  const done = Promise.allSettled(runs).then(async () => {
    await Promise.all(runs);
    await connection.close();
  });
  done.catch(() => {});
  return {
    /** Settles when they have stopped: by `stop`, or with the error that broke one. */
    done,
    /** Stops the workers of every other queue. */
    keepOnly(taskQueue: string) {
      for (const worker of workers.filter(({ options }) => options.taskQueue !== taskQueue)) {
        dismissed.add(worker);
        shutDown(worker);
      }
    },
    async stop() {
      shutDown(workers.findLast((worker) => !dismissed.has(worker)));
      await done.catch((err: unknown) => options.logger.warn({ err }, 'The worker did not stop cleanly'));
    },
  };
}
