import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ModelError } from '../../../adapters/models/model-error.js';
import type { LanguageModels } from '../../../adapters/models/types.js';
import { UserError } from '../../../adapters/user-error.js';
import { hasErrors } from '../../../engine/compile/problem.js';
import { readDocument } from '../../../engine/compile/source/document.js';
import { isFile } from '../../../preflow/flow-assets.js';
import { FlowError } from '../../../preflow/flow-files.js';
import { Random } from '../../../simulator/random.js';

const share = z.number().min(0).max(1);
const callersSchema = z.strictObject({
  riff: z.literal(1),
  menus: z.record(
    z.string(),
    z.record(z.string(), z.strictObject({ share: z.number().positive(), says: z.array(z.string()).min(1) })),
  ),
  thinking: z.record(z.string(), z.tuple([z.number().nonnegative(), z.number().nonnegative()])),
  keypad_share: share,
  hang_up_share: share,
  models: z.record(
    z.string(),
    z.strictObject({ accuracy: share, latency_ms: z.number().nonnegative(), cost_usd: z.number().nonnegative() }),
  ),
});

/** Made-up callers and models for a flow, from `callers.yaml` beside it. */
export type CallersFile = z.infer<typeof callersSchema>;

export const SIMULATED_MODEL = 'simulated/';
const CHOICE = /\{([^{}]*)\}/g;

export function readCallersFile(folder: string): CallersFile {
  const file = join(folder, 'callers.yaml');
  if (!isFile(file)) throw new UserError(`Simulated callers and models are described in ${file}, which is missing.`);
  const { data, problems } = readDocument(callersSchema, { text: new TextDecoder().decode(readFileSync(file)), file });
  if (!data || hasErrors(problems)) throw new FlowError(problems);
  return data;
}

export const wordsFrom = (pattern: string, random: Random): string =>
  pattern.replace(CHOICE, (_all, choices: string) => random.pick(choices.split('|')) ?? '');

function couldSay(pattern: string, text: string): boolean {
  const literal = pattern.replace(/[.*+?^$()[\]\\]/g, '\\$&');
  return new RegExp(`^${literal.replace(CHOICE, '($1)')}$`, 'i').test(text);
}

/** Classifiers that know what the made-up callers mean, and get it wrong as often as the file says. */
export function simulatedModels({ models, menus }: CallersFile, seed: number): Pick<LanguageModels, 'verdict'> {
  const wishes = Object.values(menus).flatMap((menu) => Object.entries(menu));
  const random = new Map(Object.keys(models).map((name, index) => [name, new Random(seed * 100 + index)]));
  return {
    async verdict({ role, model, messages }) {
      const [known, draw] = [models[model], random.get(model)];
      if (!known || !draw || role !== 'classifier')
        throw new ModelError('unknown_model', `callers.yaml has no ${role} named ${model}.`);
      const said = String(JSON.parse(messages.at(-1)?.text ?? '""'));
      const meant = wishes.find(([, { says }]) => says.some((pattern) => couldSay(pattern, said)))?.[0];
      const option = (draw.chance(known.accuracy) && meant) || '#none';
      const latency_ms = Math.round(known.latency_ms * (0.8 + 0.4 * draw.next()));
      return { value: { option }, use: { role, model, latency_ms, cost_usd: known.cost_usd } };
    },
  };
}
