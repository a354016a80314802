import { ModelError } from '../adapters/models/model-error.js';
import type { LanguageModels } from '../adapters/models/types.js';
import { preloadTool } from '../adapters/tools/load.js';
import type { ToolRunner } from '../adapters/tools/runner.js';
import { messageOf } from '../adapters/user-error.js';
import type { JobResult } from '../engine/call/job.js';
import type { ContentSnapshot } from '../engine/call/state.js';
import {
  attemptUntilSettled,
  type Clock,
  failed,
  LIVE_RETRY_POLICY,
  type RetryPolicy,
} from '../engine/tools/attempts.js';
import { type ToolRequest, toolRequest } from '../engine/tools/request.js';
import { contentSources, fetchContent } from '../preflow/content.js';
import type { SimulateOptions, Timed, World } from './types.js';

/** A reply that takes longer is no use to a caller, whatever the flow allows. */
const LONGEST_REPLY_MS = 60_000;
/** A tool's real time counts in such steps, so that a quick tool takes none and simulations repeat exactly. */
const TOOL_STEP_MS = 500;

export const timedOut = (result: JobResult): boolean => result.status === 'unknown' && result.code === 'deadline';

/** Waits take no real time. A slow tool's real time still counts, so its hold line and its deadline are simulated. */
function toolClock(start: number): Clock {
  let [virtual, real] = [start, performance.now()];
  return {
    now: () => virtual + Math.floor((performance.now() - real) / TOOL_STEP_MS) * TOOL_STEP_MS,
    async sleepUntil(at) {
      [virtual, real] = [at, performance.now()];
      return true;
    },
  };
}

/** Every attempt at a flow's own tool, by the rules that a workflow follows, starting at the virtual time `now`. */
export async function runRealTool(
  runner: ToolRunner,
  request: ToolRequest,
  { folder, now, retryPolicy = LIVE_RETRY_POLICY }: { folder: string; now: number; retryPolicy?: RetryPolicy },
): Promise<Timed<JobResult>> {
  await preloadTool(folder, request.spec);
  const clock = toolClock(now);
  async function attempt(number: number, inDoubt: boolean) {
    const tried = await runner.attempt(request, { folder, number, inDoubt, now: clock.now });
    // A hang costs real time even in a simulation, so one is enough.
    return timedOut(tried.result) ? { ...tried, retry: false } : tried;
  }
  const result = await attemptUntilSettled({ ...clock, attempt }, request.deadlineAt, retryPolicy);
  return { ...result, tookMs: Math.max(clock.now(), timedOut(result) ? request.deadlineAt : 0) - now };
}

/** A flow's own tools. `runner` must have the simulation's vault, and `folder` holds the flow's files. */
export const realTools = (runner: ToolRunner, folder: string): Required<Pick<World, 'tool'>> => ({
  tool: (job, { start, now, retryPolicy }) =>
    runRealTool(runner, toolRequest(start, job), { folder, now, retryPolicy }),
});

/** Every content source at once. One that fails is left out, so it is `unavailable`. */
export async function realContent(
  runner: ToolRunner,
  folder: string,
  { plan, config = {}, now }: Pick<SimulateOptions, 'plan' | 'config' | 'now'>,
): Promise<{ content: ContentSnapshot; problems: string[] }> {
  const run = (request: ToolRequest) => runRealTool(runner, request, { folder, now });
  const names = [...contentSources(plan).keys()];
  const results = await Promise.allSettled(names.map((name) => fetchContent({ run, plan, config, now }, name)));
  const content: ContentSnapshot = {};
  const problems: string[] = [];
  for (const [index, name] of names.entries()) {
    const result = results[index];
    if (result?.status === 'fulfilled') content[name] = result.value;
    else problems.push(`Content "${name}" is unavailable. ${messageOf(result?.reason)}`);
  }
  return { content, problems };
}

/** The configured models, whose real delays count as virtual time. Their clients load only when a flow asks one. */
export const realModels = (models: () => Promise<LanguageModels>): Required<Pick<World, 'verdict' | 'talk'>> => ({
  async verdict({ request, deadlineAt }, { now }) {
    const loaded = await models();
    try {
      const { value, use } = await loaded.verdict(request, AbortSignal.timeout(Math.ceil(deadlineAt - now)));
      return { status: 'ok', value, model: use, tookMs: use.latency_ms };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { ...failed(error.message, error.kind), model: error.use, tookMs: error.use?.latency_ms };
    }
  },
  async talk(request) {
    const loaded = await models();
    const began = performance.now();
    let text = '';
    let tookMs: number | undefined;
    const onText = (delta: string) => {
      tookMs ??= Math.round(performance.now() - began);
      text += delta;
    };
    const use = await loaded.talk(request, onText, AbortSignal.timeout(LONGEST_REPLY_MS));
    return { text, use, tookMs: tookMs ?? use.latency_ms };
  },
});
