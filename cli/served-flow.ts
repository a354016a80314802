import { existsSync } from 'node:fs';
import { requireFlow } from '../preflow/flow-files.js';
import { forCallers } from './config.js';
import type { Context } from './context.js';
import { note } from './output.js';
import { prepareFlow, queueForPreflow } from './preflow.js';
import { withProgress } from './progress.js';

export interface ServedForCall {
  url: string;
  token: string;
  /** What to ask the gateway for in place of a flow's name. */
  reference: string;
}

/** A gateway and a worker for as long as the context lasts. Other commands do not find them. */
async function startOwnStack(context: Context): Promise<Omit<ServedForCall, 'reference'>> {
  note('No riff dev is running on this data folder, so one is started for this call.');
  const [{ listen }, { startGateway }, { superviseWorker }] = await Promise.all([
    import('./services/http.js'),
    import('./services/gateway.js'),
    import('./services/worker-process.js'),
  ]);
  const listening = await listen({ port: 0, host: '127.0.0.1' });
  context.defer(listening.close);
  (await context.speech()).warm().catch(() => {});
  await context.reachTemporal();
  await withProgress('Starting the worker', () => superviseWorker(context));
  const { open } = await startGateway(context, listening);
  await withProgress('Loading the speech models', () => open());
  return { url: listening.url, token: context.tokens().operator };
}

/**
 * Has FLOW answered by the running stack, or by one started for the purpose. A path is called as its files stand,
 * with no change to what other callers get; anything else is taken for the name of a flow that is being served.
 */
export async function serveFlow(context: Context, flow: string): Promise<ServedForCall> {
  const running = await context.running();
  const isName = running && !existsSync(flow) && /^[\w-]+(@[\w-]+)?$/.test(flow);
  if (isName) return { url: running.url, token: running.token, reference: flow };

  const compiled = await requireFlow(flow, forCallers(context.config));
  const { url, token } = running ?? (await startOwnStack(context));
  const queue = running ? await queueForPreflow(context) : (await context.temporal()).queues.background;
  for (const problem of (await prepareFlow(context, compiled, queue)).problems) note(problem);
  return { url, token, reference: `${compiled.plan.name}@${compiled.plan.version}` };
}
