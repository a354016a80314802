import { ModelError } from '../adapters/models/model-error.js';
import type { LanguageModels } from '../adapters/models/types.js';
import type { ToolRunner } from '../adapters/tools/runner.js';
import { failed } from '../engine/tools/attempts.js';
import { toolRequest } from '../engine/tools/request.js';
import type { World } from './types.js';

/** A reply that takes longer is no use to a caller, whatever the flow allows. */
const LONGEST_REPLY_MS = 60_000;

/** A flow's own tools. `runner` must have the simulation's vault, and `folder` holds the flow's files. */
export const realTools = (runner: ToolRunner, folder: string): Pick<World, 'tool'> => ({
  tool: (job, { start, now }) => runner.run(toolRequest(start, job), { folder, now }),
});

/** The configured models, whose real delays count as virtual time. */
export const realModels = (models: LanguageModels): Required<Pick<World, 'verdict' | 'talk'>> => ({
  async verdict({ request, deadlineAt }, { now }) {
    try {
      const { value, use } = await models.verdict(request, AbortSignal.timeout(Math.ceil(deadlineAt - now)));
      return { status: 'ok', value, model: use, tookMs: use.latency_ms };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { ...failed(error.message, error.trouble), model: error.use, tookMs: error.use?.latency_ms };
    }
  },
  async talk(request) {
    const began = performance.now();
    let text = '';
    let tookMs: number | undefined;
    const onText = (delta: string) => {
      tookMs ??= Math.round(performance.now() - began);
      text += delta;
    };
    const use = await models.talk(request, onText, AbortSignal.timeout(LONGEST_REPLY_MS));
    return { text, use, tookMs: tookMs ?? use.latency_ms };
  },
});
