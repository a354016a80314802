import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Plan } from '../../../engine/plan/plan.js';
import type { CallRecord } from '../../../engine/protocol/messages.js';
import type { DialPolicy } from '../../../engine/tools/phone-number.js';
import { sampleAnswers, waysToPick } from '../../../simulator/answers.js';
import { Random } from '../../../simulator/random.js';
import { simulate } from '../../../simulator/simulate.js';
import type { Step } from '../../../simulator/steps.js';
import type { CallerView, World } from '../../../simulator/types.js';
import { sum } from '../statistics.js';
import { type CallersFile, simulatedModels, wordsFrom } from './callers-file.js';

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
