import { type Command, Option } from 'commander';
import { type Context, withContext } from '../context.js';
import { healthRoutes, listen, withAddressOptions } from '../services/http.js';
import { serviceLifetime } from '../services/lifetime.js';
import type { QueueName } from '../services/worker.js';

interface Options {
  port?: number;
  host: string;
  only?: QueueName;
}

/** Long enough for a server that is being started alongside. */
const WAIT_FOR_TEMPORAL_MS = 60_000;

async function work(context: Context, { port, host, only }: Options): Promise<void> {
  const lifetime = serviceLifetime(context.logger);
  const health = port === undefined ? undefined : await listen({ port, host });
  context.defer(() => health?.close());
  const [{ startWorker }, { reachTemporal }, { checkDatabase, warnOfUnsharedState }, storage] = await Promise.all([
    import('../services/worker.js'),
    import('../temporal.js'),
    import('../services/readiness.js'),
    import('../services/storage.js'),
  ]);
  const temporal = await context.temporal();
  await reachTemporal(temporal, context.logger, WAIT_FOR_TEMPORAL_MS);
  await storage.checkWaitingActions(context);
  const { done, drain, queues } = await startWorker(context, only);
  await checkDatabase(context);
  storage.watchLocalDisk(context);
  storage.keepPruning(context);
  health?.serve(healthRoutes(() => true));
  lifetime.started();
  if (context.config.env.RIFF_SUPERVISED) process.send?.('ready');
  else {
    warnOfUnsharedState(context);
    context.logger.info({ queues, temporal: temporal.settings.address }, 'The worker is ready');
  }
  await Promise.race([lifetime.stopped.then((reason) => (reason === 'SIGTERM' ? drain?.() : undefined)), done]);
}

export function register(program: Command): void {
  withAddressOptions(program.command('worker'), 'serve /healthz and /readyz on this port')
    .description('run workflows, tools and post-flow work; start any number')
    .addOption(new Option('--only <queue>', 'take one kind of work').choices(['live', 'background']))
    .action((options: Options, command: Command) => withContext(command, (context) => work(context, options)));
}
