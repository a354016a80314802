import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { z } from 'zod';
import { ModelError } from '../../adapters/models/model-error.js';
import type { LanguageModels } from '../../adapters/models/types.js';
import { UserError } from '../../adapters/user-error.js';
import { hasErrors } from '../../engine/compile/problem.js';
import { readDocument } from '../../engine/compile/source/document.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { CallRecord } from '../../engine/protocol/messages.js';
import type { DialPolicy } from '../../engine/tools/phone-number.js';
import { isFile } from '../../preflow/flow-assets.js';
import { FlowError } from '../../preflow/flow-files.js';
import { sampleAnswers, waysToPick } from '../../simulator/answers.js';
import { Random } from '../../simulator/random.js';
import { simulate } from '../../simulator/simulate.js';
import type { Step } from '../../simulator/steps.js';
import type { CallerView, World } from '../../simulator/types.js';
import { sum } from './statistics.js';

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

const wordsFrom = (pattern: string, random: Random): string =>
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

export interface Batch {
  count: number;
  seed: number;
  /** The calls are spread evenly over `[from, to)`, in epoch milliseconds. */
  from: number;
  to: number;
  dialPolicy?: DialPolicy;
}

/** With the hundred numbers reserved for fiction in each, enough that most callers ring once and some twice. */
const AREA_CODES = [202, 212, 213, 303, 305, 312, 404, 415, 503, 512, 602, 617];

function madeUpCaller(callers: CallersFile, random: Random): (view: CallerView) => Step | undefined {
  const wishes = new Map<string, string>();
  const drawWish = (menu: CallersFile['menus'][string]) => {
    let left = random.next() * sum(Object.values(menu).map(({ share }) => share));
    return Object.entries(menu).find(([, { share }]) => {
      left -= share;
      return left < 0;
    });
  };
  return ({ state: { visit, stage } }) => {
    const { expect } = stage.listen;
    const [least, most] = callers.thinking[visit.state] ?? callers.thinking.usual ?? [0, 0];
    const after = (step: Step | undefined) => step && { ...step, thinkMs: random.between(least * 1000, most * 1000) };
    const known = wishes.get(visit.id);
    if (visit.question?.about === 'guess')
      return after({ kind: 'say', text: visit.question.guess.name === known ? 'yes' : 'no' });
    if (expect.kind !== 'option') return after(sampleAnswers(stage.listen)[0]);

    const [wish, about] = known ? [known] : (drawWish(callers.menus[visit.state] ?? {}) ?? []);
    if (wish === undefined) return undefined;
    wishes.set(visit.id, wish);
    const option = expect.options.find(({ name }) => name === wish);
    const key = option && waysToPick(option)[0];
    if (!about) return random.chance(callers.hang_up_share) ? undefined : after(key);
    return after(
      key && random.chance(callers.keypad_share)
        ? key
        : { kind: 'say', text: wordsFrom(random.pick(about.says) ?? '', random) },
    );
  };
}

/** Calls by made-up people, through the real line and engine. The same seed gives the same calls. */
export async function* simulateCalls(
  plan: Plan,
  callers: CallersFile,
  { count, seed, from, to, dialPolicy }: Batch,
): AsyncGenerator<CallRecord> {
  const models = simulatedModels(callers, seed);
  const world: World = {
    async verdict({ request }) {
      const { value, use } = await models.verdict(request, new AbortController().signal);
      return { status: 'ok', value, model: use, tookMs: use.latency_ms };
    },
  };
  for (let index = 0; index < count; index++) {
    await yieldToOthers();
    const random = new Random(seed * 1_000_003 + index * 7919);
    const number = `+1${random.pick(AREA_CODES)}55501${String(random.between(0, 99)).padStart(2, '0')}`;
    const call = { id: `simulated-${seed}-${index + 1}`, from: number, to: '+12025550100' };
    const now = Math.round(from + ((to - from) * index) / count);
    yield (await simulate({ plan, now, call, world, dialPolicy, caller: madeUpCaller(callers, random) })).record;
  }
}
