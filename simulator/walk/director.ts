import type { CallState } from '../../engine/call/state.js';
import type { Json, JsonObject } from '../../engine/json.js';
import { isInDetour, judgedExits, type Verdict } from '../../engine/machine/kinds/talk/director.js';
import { choicesOf, writableFields } from '../../engine/machine/kinds/talk/values.js';
import { Transition } from '../../engine/machine/transition.js';
import type { Field, Plan } from '../../engine/plan/plan.js';
import type { TalkingCollect } from '../../engine/plan/talk.js';
import { samplesOf } from '../answers.js';
import { STAND_INS } from '../faults/stand-ins.js';
import type { Step } from '../steps.js';
import type { World } from '../types.js';

/** Enough to try each value of an ordinary enum against the conditions. */
const MAX_SAMPLES = 8;

/** One thing that the Director could decide in a state. */
export interface Direction {
  kind: 'values' | 'exit' | 'interrupt';
  name: string;
  to?: string;
  verdict: Verdict;
}

function valuesFor(transition: Transition, field: Field): Json[] {
  const choices = choicesOf(transition, field);
  if (choices) return choices.slice(0, 1).map(({ id }) => id);
  if (field.extraction?.json === 'object') return [{}];
  const samples = samplesOf(field.shape, transition.plan.language);
  return samples.slice(0, MAX_SAMPLES).map(([, value]) => value);
}

/** Filling the empty slots and staying, which tries the conditions; then each exit and interrupt that a model judges. */
export function directionsAt(plan: Plan, asked: CallState, state: TalkingCollect): Direction[] {
  const transition = new Transition(plan, asked, true);
  const samples = writableFields(transition, state)
    .filter(({ slot }) => transition.slot(slot) === null)
    .map((field) => ({ slot: field.slot, values: valuesFor(transition, field) }));
  const slotsOf = (round: number): JsonObject =>
    Object.fromEntries(samples.map(({ slot, values }) => [slot, values[round] ?? values[0] ?? null]));
  const rounds = Math.max(0, ...samples.map(({ values }) => values.length));
  const interrupts = plan.interrupts.filter(
    ({ name, judge, to }) => judge && state.interrupts.includes(name) && to !== state.name,
  );
  return [
    ...Array.from({ length: rounds }, (_, round): Direction => {
      const varied = samples.flatMap(({ slot, values }) =>
        values.length > Math.max(1, round) ? `${slot}=${values[round]}` : [],
      );
      return { kind: 'values', name: varied.join(' ') || 'slots filled', verdict: { slots: slotsOf(round) } };
    }),
    // A detour goes back after its turn, whatever the Director chooses.
    ...(isInDetour(transition) ? [] : [...judgedExits(state)]).map(
      ([name, { to }]): Direction => ({ kind: 'exit', name, to, verdict: { slots: slotsOf(0), advance: name } }),
    ),
    ...interrupts.map(
      ({ name, to }): Direction => ({ kind: 'interrupt', name, to, verdict: { slots: {}, interrupt: name } }),
    ),
  ];
}

/** Stands in for the Talker and the Director. The caller says a numbered cue, and the Director gives its verdict. */
export class ScriptedDirector {
  private readonly verdicts: Verdict[] = [];

  cue(verdict: Verdict): Step {
    return { kind: 'say', text: `simulated turn ${this.verdicts.push(verdict)}` };
  }

  within(world: World): World {
    const classify = world.verdict;
    return {
      ...world,
      talk: STAND_INS.talk,
      verdict: (job, context) => {
        if (job.request.role !== 'director') return classify?.(job, context) ?? { status: 'ok', value: null };
        const cues = [...JSON.stringify(job.request.messages).matchAll(/simulated turn (\d+)/g)];
        return { status: 'ok', value: { slots: {}, ...this.verdicts[Number(cues.at(-1)?.[1]) - 1] } };
      },
    };
  }
}
