import { UsageError } from '../../adapters/user-error.js';
import { type DreamingSettings, dreamingConfigShape } from '../../postflow/dreaming/config.js';
import { readCallersFile, SIMULATED_MODEL, simulatedModels } from '../../postflow/dreaming/demo.js';
import type { Study } from '../../postflow/dreaming/dream.js';
import { openSource } from '../../postflow/dreaming/source.js';
import { forCallers, projectModels } from '../config.js';
import type { Context } from '../context.js';

export type StudyOptions = Partial<Omit<DreamingSettings, 'max_spend'>> & { maxSpend?: number; simulated?: boolean };

/** A flow and its calls, with riff.yaml's `dreaming` settings under the command's own. */
export async function openStudy(context: Context, path: string, options: StudyOptions): Promise<Study> {
  const { models, writer, judge, maxSpend, margin, latency, runs, calls, simulated } = options;
  const given = Object.entries({ models, writer, judge, max_spend: maxSpend, margin, latency, runs, calls }).filter(
    ([, value]) => value !== undefined,
  );
  const { data: settings, error } = dreamingConfigShape.dreaming.safeParse({
    ...context.config.dreaming,
    ...Object.fromEntries(given),
  });
  if (!settings)
    throw new UsageError(
      error.issues.map(({ path: [key], message }) => `--${String(key).replace('_', '-')}: ${message}`).join('\n'),
    );

  const source = await openSource(path, projectModels(context.config));
  let madeUp: ReturnType<typeof simulatedModels> | undefined;
  const verdict: Study['models']['verdict'] = async (request, signal) => {
    if (!request.model.startsWith(SIMULATED_MODEL)) return (await context.models()).verdict(request, signal);
    madeUp ??= simulatedModels(readCallersFile(source.folder), 0);
    return madeUp.verdict(request, signal);
  };
  return {
    source,
    settings,
    simulated,
    dialPolicy: forCallers(context.config).dialPolicy,
    models: { verdict, talk: async (...request) => (await context.models()).talk(...request) },
    ...(await context.storage()),
  };
}
