import { canonicalJson, isJsonObject, type Json, mapValues } from '../../engine/json.js';
import { Random } from '../random.js';
import type { World } from '../types.js';

/** Some value that fits a verdict's schema. */
function valueFitting(schema: Json | undefined, random: Random): Json {
  if (!isJsonObject(schema)) return null;
  const { enum: choices, anyOf, properties } = schema;
  if (Array.isArray(choices)) return random.pick(choices) ?? null;
  if (Array.isArray(anyOf)) return valueFitting(random.pick(anyOf), random);
  return isJsonObject(properties) ? mapValues(properties, (part) => valueFitting(part, random)) : null;
}

/** Tools that succeed with an empty result, and models that pick any legal answer. Nothing outside is touched. */
export const STAND_INS: Required<Pick<World, 'tool' | 'verdict' | 'talk'>> = {
  tool: () => ({ status: 'ok', value: {}, tookMs: 100 }),
  verdict: ({ request, startedAt }) => ({
    status: 'ok',
    value: valueFitting(request.schema, new Random(startedAt)),
    tookMs: 400,
  }),
  talk: () => ({ text: 'This stands in for the Talker. What else can I do?', tookMs: 500 }),
};

/** Makes each different request once, however many simulated calls ask for it. */
export function onceEach({ tool }: World): Pick<World, 'tool'> {
  if (!tool) return { tool };
  const results = new Map<string, ReturnType<typeof tool>>();
  return {
    tool(job, context) {
      const request = canonicalJson([job.tool, job.args]);
      const result = results.get(request) ?? tool(job, context);
      results.set(request, result);
      return result;
    },
  };
}
