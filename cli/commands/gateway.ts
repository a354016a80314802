import type { Command } from 'commander';
import { type Context, withContext } from '../context.js';
import { type Address, listen, withAddressOptions } from '../services/http.js';
import { serviceLifetime } from '../services/lifetime.js';

/** After this it starts without Temporal: menus work, and calls are recorded once the server is back. */
const WAIT_FOR_TEMPORAL_MS = 5000;

async function serve(context: Context, address: Address): Promise<void> {
  const { logger, config } = context;
  const lifetime = serviceLifetime(logger);
  const listening = await listen(address);
  context.defer(listening.close);
  const [{ startGateway }, { reachTemporal }, readiness, { watchLocalDisk }] = await Promise.all([
    import('../services/gateway.js'),
    import('../temporal.js'),
    import('../services/readiness.js'),
    import('../services/storage.js'),
  ]);
  await context.checkKeys();
  const { gateway, open } = await startGateway(context, listening);
  await readiness.checkDatabase(context);
  const reached = reachTemporal(await context.temporal(), logger, WAIT_FOR_TEMPORAL_MS);
  await Promise.all([
    reached.catch((err: unknown) => logger.warn({ err }, 'Starting without Temporal')),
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

export function register(program: Command): void {
  withAddressOptions(program.command('gateway'), 'the port of the console and the gateway', 8765)
    .description('answer calls with the published flows, and serve the console; start any number')
    .action((address: Address, command: Command) => withContext(command, (context) => serve(context, address)));
}
