import type { Context } from '../context.js';
import { type Address, healthRoutes, listen } from '../services/http.js';
import { serviceLifetime } from '../services/lifetime.js';
import type { QueueName } from '../services/worker.js';

// Each takes its signals and its port before it loads the rest, which is slow.

/** After this it starts without Temporal: menus work, and calls are recorded once the server is back. */
const GATEWAY_WAITS_MS = 5000;

export async function gateway(context: Context, address: Address): Promise<undefined> {
  const { logger, config } = context;
  const lifetime = serviceLifetime(logger);
  const listening = await listen(address);
  context.defer(listening.close);
  const [{ startGateway }, readiness, { watchLocalDisk }] = await Promise.all([
    import('../services/gateway.js'),
    import('../services/readiness.js'),
    import('../services/storage.js'),
  ]);
  await context.checkKeys();
  const { gateway, open } = await startGateway(context, listening);
  await readiness.checkDatabase(context);
  await Promise.all([
    context.reachTemporal(GATEWAY_WAITS_MS).catch((err: unknown) => logger.warn({ err }, 'Starting without Temporal')),
    (await context.speech()).warm(),
  ]);
  await open('gateway');
  lifetime.started();

  watchLocalDisk(context);
  readiness.warnOfUnsharedState(context);
  await readiness.warnOfUnservedNumbers(context);
  const flows = (await context.catalog()).flows().map(({ name }) => name);
  if (flows.length === 0) logger.warn('No flow is published, so no call can be answered. Run: riff publish FLOW');
  const tokenIn = config.env.RIFF_TOKEN ? 'RIFF_TOKEN' : `${config.dataDir}/token`;
  logger.info({ url: listening.url, flows, tokenIn }, 'The gateway is ready');

  if ((await lifetime.stopped) === 'SIGTERM') await gateway.drain();
}

/** Long enough for a server that is being started alongside. */
const WORKER_WAITS_MS = 60_000;

export async function worker(
  context: Context,
  { port, host, only }: Partial<Address> & { host: string; only?: QueueName },
): Promise<undefined> {
  const lifetime = serviceLifetime(context.logger);
  const health = port === undefined ? undefined : await listen({ port, host });
  context.defer(() => health?.close());
  const [{ startWorker }, { checkDatabase, warnOfUnsharedState }, storage] = await Promise.all([
    import('../services/worker.js'),
    import('../services/readiness.js'),
    import('../services/storage.js'),
  ]);
  const temporal = await context.reachTemporal(WORKER_WAITS_MS);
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

export async function dev(context: Context, paths: string[], address: Address): Promise<undefined> {
  const lifetime = serviceLifetime(context.logger);
  await (await import('../services/dev.js')).runDev(context, paths, address, lifetime);
}
