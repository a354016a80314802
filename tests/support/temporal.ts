import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../../adapters/logger.js';
import { freePort } from '../../adapters/ports.js';
import { temporalBinary } from '../../adapters/temporal/binary.js';
import { createClient } from '../../adapters/temporal/client.js';
import { spawnServer, stopServer, waitUntilServing } from '../../adapters/temporal/server.js';
import { startWorkers } from '../../adapters/temporal/worker.js';
import { SEARCH_ATTRIBUTES } from '../../workflows/messages.js';
import { taskQueuesNamed } from '../../workflows/names.js';
import { killWithThisProcess } from './orphans.js';

export type TestTemporal = Awaited<ReturnType<typeof startTemporal>>;

/** A real Temporal server on disk, for one test file, which can be killed, frozen and restarted. */
export async function startTemporal() {
  const folder = mkdtempSync(join(tmpdir(), 'riff-temporal-'));
  const options = {
    binary: await temporalBinary(process.env),
    folder,
    port: await freePort(),
    keywordAttributes: Object.values(SEARCH_ATTRIBUTES).map((key) => key.name),
  };
  const settings = { address: `127.0.0.1:${options.port}`, namespace: 'default' };
  let pid = 0;
  let guard: ChildProcess;

  async function start() {
    pid = await spawnServer(options);
    guard = killWithThisProcess(pid);
    await waitUntilServing(pid, folder, options.port);
  }
  function kill() {
    guard.kill();
    return stopServer(pid, folder, 0);
  }
  await start();

  const client = createClient(settings);
  const queues = taskQueuesNamed('riff');
  return {
    address: settings.address,
    folder,
    client,
    queues,
    /** Workers on every queue, with the built workflows and only these activities. */
    startWorker: (activities: object, served = queues) =>
      startWorkers({
        settings,
        payloadKeys: [],
        queues: Object.values(served).map((taskQueue) => ({ taskQueue })),
        activities,
        logger: createLogger({ level: process.env.RIFF_LOG_LEVEL ? 'debug' : 'silent', readable: true }),
      }),
    kill,
    /** After `kill`: the same address and data. */
    restart: start,
    pid: () => pid,
    freeze: () => process.kill(pid, 'SIGSTOP'),
    thaw: () => process.kill(pid, 'SIGCONT'),
    async stop() {
      await client.connection.close();
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
