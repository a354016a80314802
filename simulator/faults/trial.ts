import type { SimulatedCall } from '../call.js';
import { type Luck, type Mishap, scriptedLuck } from '../mishaps.js';
import { prepareRun } from '../simulate.js';
import type { Step } from '../steps.js';
import type { Caller, SimulateOptions } from '../types.js';
import type { WireName } from '../wires.js';
import { interruption, randomCaller, randomLuck } from './chance.js';
import { Dice } from './dice.js';
import { type Violation, violationOf } from './invariants.js';

/** All that decides how a call with faults goes, given the flow and its world. */
export interface FaultScenario {
  wire: WireName;
  now: number;
  steps: Step[];
  mishaps: Mishap[];
}

export interface Trial {
  call: SimulatedCall;
  scenario: FaultScenario;
  violation: Violation | undefined;
}

async function attempt(setup: SimulateOptions, scenario: FaultScenario, caller: Caller, luck: Luck): Promise<Trial> {
  const { wire, now, steps } = scenario;
  const run = prepareRun({ ...setup, wire, now, actions: false });
  const call = run.call(caller, luck);
  if (!Array.isArray(caller)) call.caller.steps.push(...steps);
  const violation = await call.run().then(
    (ended) => violationOf({ call, ended, jobsRun: run.jobsRun }),
    (error: unknown): Violation => ({
      invariant: 'call_ends',
      message: error instanceof Error ? error.message : String(error),
    }),
  );
  return { call, violation, scenario: { ...scenario, steps: call.caller.taken } };
}

export const replay = (setup: SimulateOptions, scenario: FaultScenario): Promise<Trial> =>
  attempt(setup, scenario, scenario.steps, scriptedLuck(scenario.mishaps));

/** One call whose caller, transport and mishaps all follow from `seed`. */
export function seededTrial(setup: SimulateOptions, seed: number): Promise<Trial> {
  const dice = new Dice(seed);
  const wire = setup.wire ?? (dice.chance(0.5) ? 'browser' : 'telnyx');
  const steps = dice.chance(0.3) ? [interruption(dice, undefined)] : [];
  const mishaps: Mishap[] = [];
  return attempt(setup, { wire, now: setup.now, steps, mishaps }, randomCaller(dice), randomLuck(dice, mishaps));
}

function* smaller(scenario: FaultScenario): Generator<FaultScenario> {
  const { steps, mishaps } = scenario;
  for (const kind of new Set(mishaps.map((mishap) => mishap.kind))) {
    yield { ...scenario, mishaps: mishaps.filter((mishap) => mishap.kind !== kind) };
  }
  for (const index of mishaps.keys()) yield { ...scenario, mishaps: mishaps.toSpliced(index, 1) };
  for (const index of steps.keys()) {
    const fewer = { ...scenario, steps: steps.toSpliced(index, 1) };
    yield fewer;
    // With a step gone, each later mishap's chance comes sooner.
    if (mishaps.some(({ nth }) => nth > 1)) {
      yield { ...fewer, mishaps: mishaps.map((mishap) => ({ ...mishap, nth: Math.max(1, mishap.nth - 1) })) };
    }
  }
}

/** Takes away steps and mishaps for as long as the same invariant still breaks. */
export async function shrink(setup: SimulateOptions, failed: Trial): Promise<Trial> {
  for (const scenario of smaller(failed.scenario)) {
    const trial = await replay(setup, scenario);
    if (trial.violation?.invariant === failed.violation?.invariant) return shrink(setup, { ...trial, scenario });
  }
  return failed;
}

export interface Hunt {
  /** How many calls were made, the one that failed included. */
  calls: number;
  /** Their length in all, on the virtual clock. */
  virtualMs: number;
  mishaps: number;
  failure?: { seed: number; violation: Violation; scenario: FaultScenario };
}

/** Makes calls with seeds from `firstSeed` up, until one breaks an invariant. */
export async function hunt(
  setup: SimulateOptions,
  firstSeed: number,
  most: number,
  onCall?: (calls: number) => unknown,
): Promise<Hunt> {
  const tally = { calls: 0, virtualMs: 0, mishaps: 0 };
  while (tally.calls < most) {
    const seed = firstSeed + tally.calls++;
    const trial = await seededTrial(setup, seed);
    tally.virtualMs += (trial.call.witness.hungUpAt ?? setup.now) - setup.now;
    tally.mishaps += trial.scenario.mishaps.length;
    if (trial.violation) {
      const { violation = trial.violation, scenario } = await shrink(setup, trial);
      return { ...tally, failure: { seed, violation, scenario } };
    }
    await onCall?.(tally.calls);
  }
  return tally;
}
