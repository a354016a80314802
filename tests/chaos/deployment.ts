import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { startCluster } from '../support/cluster.js';
import { startPostgres } from '../support/postgres.js';
import { FILES } from './line.js';
import { makeNextBuild } from './next-build.js';

/** Long enough that a killed worker is sometimes in the middle of a request. */
const BACKEND_MS = 200;

export type Deployment = Awaited<ReturnType<typeof deploy>>;

/** Two gateways and two workers on Temporal and PostgreSQL, all real processes, with a carrier and a backend. */
export async function deploy() {
  const [postgres, telnyx, backend] = await Promise.all([
    startPostgres(),
    startTelnyx(),
    startBackend(() => sleep(BACKEND_MS, [200, {}])),
  ]);
  const cluster = await startCluster(FILES, {
    ...telnyx.env,
    BACKEND_URL: backend.url,
    DATABASE_URL: await postgres.createDatabase(),
  });
  const workers = await Promise.all([cluster.addWorker(), cluster.addWorker()]);
  await cluster.publish();
  const gateways = await Promise.all([cluster.addGateway(), cluster.addGateway()]);
  /** Running, and not yet sent any call. */
  const spares: typeof gateways = [];
  /** The build of the processes that are added from now on. */
  let root: string | undefined;
  /** What a load balancer would send to. */
  const urls: string[] = [];
  function balance() {
    urls.splice(0, urls.length, ...gateways.map(({ url }) => url));
    telnyx.sendTo(...urls);
  }
  balance();

  return {
    ...{ cluster, postgres, telnyx, backend, urls },
    stopWorker: (signal: NodeJS.Signals) => workers.shift().stop(signal),
    addWorker: async () => void workers.push(await cluster.addWorker([], {}, root)),
    stopGateway(signal: NodeJS.Signals) {
      const gateway = gateways.shift();
      balance();
      return gateway.stop(signal);
    },
    addSpareGateway: async () => void spares.push(await cluster.addGateway({ root })),
    async addGateway() {
      gateways.push(spares.shift() ?? (await cluster.addGateway({ root })));
      balance();
    },
    switchToNextBuild() {
      root ??= makeNextBuild();
    },
    async stop() {
      await telnyx.stop();
      await Promise.all([cluster.stop(), backend.stop()]);
      await postgres.stop();
      if (root) rmSync(root, { recursive: true });
    },
  };
}
