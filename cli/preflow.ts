import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowFailedError, type WorkflowHandle } from '@temporalio/client';
import { rootCause } from '@temporalio/common';
import { UserError } from '../adapters/user-error.js';
import { formatProblem } from '../engine/compile/problem.js';
import type { Plan } from '../engine/plan/plan.js';
import { type LoadedFlow, loadFlow, requireFlow } from '../preflow/flow-files.js';
import { type Prepared, type prepare, prepareProgressQuery } from '../workflows/prepare.js';
import { forCallers, projectModels } from './config.js';
import type { Context } from './context.js';
import { note } from './output.js';
import { type ReportProgress, withProgress } from './progress.js';

export type CompiledFlow = LoadedFlow & { plan: Plan };

const ASK_PROGRESS_EVERY_MS = 400;
/** Enough for the largest flow in a hosted voice. */
const PREPARE_TIMEOUT = '2h';

/** The flow at a FLOW argument. Its warnings are printed, and an error ends the command. */
export async function compileFlow(context: Context, path: string): Promise<CompiledFlow> {
  const flow = await requireFlow(path, forCallers(context.config));
  for (const problem of flow.problems) note(formatProblem(problem));
  return flow;
}

/** Stores the flow as a version, with its files. */
async function storeFlow(context: Context, flow: CompiledFlow): Promise<void> {
  const read = async (path: string) => [path, await readFile(join(flow.folder, path))] as const;
  const files = new Map(await Promise.all(flow.files.map(read)));
  // A version must hold the very bytes that were checked, and someone may have saved since.
  const again = await loadFlow(flow.file, { models: projectModels(context.config), checkTools: false });
  if (again.plan?.version !== flow.plan.version) throw new UserError(`${flow.file} changed while it was being read.`);
  await (await context.versions()).save(flow.plan, flow.folder, files);
}

async function followProgress(handle: WorkflowHandle, report: ReportProgress, signal: AbortSignal): Promise<void> {
  for (;;) {
    await sleep(ASK_PROGRESS_EVERY_MS, undefined, { signal });
    const { done, total } = await handle.query(prepareProgressQuery);
    if (total > 0) report(done, total);
  }
}

/** Stores the flow and runs its pre-flow workflow. */
export async function prepareFlow(context: Context, flow: CompiledFlow, taskQueue: string): Promise<Prepared> {
  const { name, version } = flow.plan;
  await storeFlow(context, flow);
  const { client } = await context.temporal();
  return withProgress(`Preparing ${name}`, async (report) => {
    const handle = await client.workflow.start<typeof prepare>('prepare', {
      taskQueue,
      workflowId: `prepare-${name}-${version}-${randomUUID().slice(0, 8)}`,
      args: [{ version }],
      workflowExecutionTimeout: PREPARE_TIMEOUT,
      staticSummary: `Prepare ${name}`,
    });
    const finished = new AbortController();
    // The bar is a courtesy: the result says how it went.
    followProgress(handle, report, finished.signal).catch(() => {});
    try {
      return await handle.result();
    } catch (error) {
      if (!(error instanceof WorkflowFailedError)) throw error;
      throw new UserError(`${name} could not be prepared: ${rootCause(error.cause) ?? error.message}`);
    } finally {
      finished.abort();
    }
  });
}

/** A queue with a worker on it: a running `dev`'s, else one that this command serves, and that takes no one else's work. */
export async function queueForPreflow(context: Context): Promise<string> {
  const temporal = await context.reachTemporal();
  if ((await context.running())?.command === 'dev') return temporal.queues.background;
  const background = `${temporal.queues.name}-prepare-${randomUUID().slice(0, 8)}`;
  const { runWorkers } = await import('./services/worker.js');
  await withProgress('Starting a worker', () => runWorkers(context, { background }));
  return background;
}

export function describePreflow({ sentences, rendered, costUsd }: Prepared): string {
  return `${sentences} fixed sentences, ${rendered} rendered now${costUsd > 0 ? ` for $${costUsd.toFixed(4)}` : ''}`;
}
