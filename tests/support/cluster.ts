import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../adapters/ports.js';
import { projectFolder } from './project-folder.js';
import { riff, spawnRiff } from './riff.js';
import { TOKEN } from './stack.js';
import { ownTemporal } from './temporal.js';

/** A deployment of real processes, which can be killed. It starts with Temporal alone: add workers, publish, add gateways. */
export async function startCluster(files: Record<string, string | Uint8Array>, moreEnv: Record<string, string> = {}) {
  const folder = await projectFolder(files);
  const temporal = await ownTemporal();
  const env = { ...temporal.env, RIFF_TOKEN: TOKEN, ...moreEnv };
  const running = new Set<ReturnType<typeof spawnRiff>>();

  async function start(args: string[], ready: RegExp, ownEnv: Record<string, string>, root?: string) {
    const process = spawnRiff(args, { cwd: folder, env: { ...env, ...ownEnv }, root });
    running.add(process);
    void process.finished.then(() => running.delete(process));
    await process.waitFor(ready);
    return process;
  }

  return {
    folder,
    dataDir: join(folder, '.riff'),
    temporal,
    client: temporal.client,
    env,
    addWorker: (args: string[] = [], ownEnv = {}, root?: string) =>
      start(['worker', ...args], /The worker is ready/, ownEnv, root),
    async addGateway({ port = 0, ownEnv = {}, root = undefined } = {}) {
      const at = port || (await freePort());
      const process = await start(['gateway', '--port', String(at)], /The gateway is ready/, ownEnv, root);
      return { ...process, port: at, url: `http://127.0.0.1:${at}` };
    },
    async publish(flow = '.') {
      const { status, stderr } = await riff(['publish', flow], { cwd: folder, env });
      if (status !== 0) throw new Error(stderr);
    },
    async stop() {
      await Promise.all([...running].map((process) => process.stop('SIGKILL')));
      await temporal.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
