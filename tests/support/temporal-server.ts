import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../adapters/ports.js';
import { temporalBinary } from '../../adapters/temporal/binary.js';
import { spawnServer, stopServer, waitUntilServing } from '../../adapters/temporal/server.js';
import { SEARCH_ATTRIBUTES } from '../../workflows/messages.js';
import { killWithThisProcess } from './orphans.js';

export const KEYWORDS = Object.values(SEARCH_ATTRIBUTES).map((key) => key.name);

/** A real Temporal server on disk, which can be killed, frozen and restarted. */
export async function startTemporalServer(dynamicConfig: string[] = []) {
  const folder = mkdtempSync(join(tmpdir(), 'riff-temporal-'));
  const [binary, port] = [await temporalBinary(process.env), await freePort()];
  let pid = 0;
  let guard: ChildProcess;

  async function start() {
    pid = await spawnServer({ binary, folder, port, keywordAttributes: KEYWORDS, dynamicConfig });
    guard = killWithThisProcess(pid);
    await waitUntilServing(pid, folder, port);
  }
  function kill() {
    guard.kill();
    return stopServer(pid, folder, 0);
  }
  await start();

  return {
    address: `127.0.0.1:${port}`,
    folder,
    kill,
    /** After `kill`: the same address and data. */
    restart: start,
    pid: () => pid,
    freeze: () => process.kill(pid, 'SIGSTOP'),
    thaw: () => process.kill(pid, 'SIGCONT'),
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
