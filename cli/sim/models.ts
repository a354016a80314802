import { realModels } from '../../simulator/real-world.js';
import type { World } from '../../simulator/types.js';
import type { Context } from '../context.js';

/** The models' clients load only when a flow asks one. */
export function modelsOnDemand(context: Context): Pick<World, 'verdict' | 'talk'> {
  const models = async () => realModels(await context.models());
  return {
    verdict: async (job, jobContext) => (await models()).verdict(job, jobContext),
    talk: async (request) => (await models()).talk(request),
  };
}
