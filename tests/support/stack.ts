import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createLogger } from '../../adapters/logger.js';
import { loadConfig } from '../../cli/config.js';
import { createContext } from '../../cli/context.js';
import { Drafts } from '../../cli/drafts.js';
import { startGateway } from '../../cli/services/gateway.js';
import { listen } from '../../cli/services/http.js';
import { startWorker } from '../../cli/services/worker.js';
import { findFlows } from '../../preflow/flow-files.js';
import { projectFolder } from './project-folder.js';
import { stackSpeechThreads } from './speech-threads.js';
import { ownTemporal, sharedTemporal } from './temporal.js';

export interface StackOptions {
  /** Paths of flows to serve. */
  flows?: string[];
  /** Written into a new project folder. Its flows are served too, and a `riff.yaml` is read. */
  files?: Record<string, string | Uint8Array>;
  /** The whole environment of the stack: nothing of the machine's own gets in. */
  env?: Record<string, string>;
  /** Leaves the recogniser, which takes seconds to load, until somebody speaks. An added gateway always does. */
  keysOnly?: boolean;
  /** `own` is for a test that kills or freezes the server, or reads its files. Default: a namespace on the shared one. */
  temporal?: 'own';
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

export const TOKEN = 'test-operator-token';
export const READ_TOKEN = 'test-read-only-token';

/**
 * What `riff dev` runs, inside the test's process, on a real Temporal server. Workflows and speech threads come from
 * dist/, so build first. Set RIFF_LOG_LEVEL to see its logs.
 */
export async function startStack(options: StackOptions = {}) {
  const [folder, temporal] = await Promise.all([
    projectFolder(options.files),
    options.temporal ? ownTemporal() : sharedTemporal(),
  ]);
  const dataDir = join(folder, '.riff');
  const env = { ...temporal.env, RIFF_TOKEN: TOKEN, RIFF_READ_TOKEN: READ_TOKEN, ...options.env };
  const listeners = [await listen({ port: 0, host: '127.0.0.1' })];
  const url = listeners[0].url;
  env.RIFF_PUBLIC_URL ??= url;
  const logger = createLogger({ level: process.env.RIFF_LOG_LEVEL ?? 'silent', readable: true });
  const contexts = [];

  /** Each part has a context of its own, as each process would. */
  function newContext(moreEnv = {}) {
    const config = loadConfig({ dataDir, file: join(folder, 'riff.yaml'), env: { ...env, ...moreEnv } });
    contexts.push(createContext(config, logger, { speechThreads: stackSpeechThreads() }));
    return contexts.at(-1);
  }

  /** With `buildId`, it passes for a process of another build. */
  async function contextOf(buildId?: string) {
    const context = newContext();
    if (buildId) (await context.temporal()).version.buildId = buildId;
    return context;
  }

  async function addWorker(buildId?: string, only?: 'live' | 'background') {
    const context = await contextOf(buildId);
    const { drain } = await startWorker(context, only);
    return { context, drain, stop: context.close };
  }

  async function gatewayOn(listening, paths: string[], keysOnly = options.keysOnly, buildId?: string) {
    const context = await contextOf(buildId);
    context.defer(listening.close);
    const { gateway, open } = await startGateway(context, listening);
    const said: string[] = [];
    const drafts = new Drafts(context, (text) => said.push(text));
    /** Serves the flow at a path, again if it has changed. */
    async function serve(path: string) {
      for (const file of findFlows(path)) if (!(await drafts.load(file))) throw new Error(said.join('\n'));
    }
    const speech = await context.speech();
    if (keysOnly) speech.warm = async () => {};
    await Promise.all([speech.warm(), ...paths.map(serve)]);
    await open('dev');
    return { url: listening.url, context, gateway, serve, stop: context.close };
  }

  const worker = await addWorker();
  const paths = [...(options.flows ?? []), folder];
  const first = await gatewayOn(listeners[0], paths);
  return {
    ...first,
    folder,
    dataDir,
    /** With `--data dataDir`, these let a `riff` process join the stack. */
    env,
    token: TOKEN,
    temporal,
    client: (await first.context.temporal()).client,
    worker,
    addWorker,
    /** A second gateway on the same data, serving the same flows. */
    addGateway: async (buildId?: string) =>
      gatewayOn(await listen({ port: 0, host: '127.0.0.1' }), paths, true, buildId),
    /** A request with the operator's token. With a body, a JSON POST. */
    api: (path: string, body?: unknown) =>
      fetch(`${url}${path}`, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { authorization: `Bearer ${env.RIFF_TOKEN}`, 'content-type': 'application/json' },
        body: body === undefined ? undefined : JSON.stringify(body),
      }),
    async stop() {
      for (const context of contexts.toReversed()) await context.close();
      await temporal.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
