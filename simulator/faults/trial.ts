import { messageOf } from '../../adapters/user-error.js';
import { Random } from '../random.js';
import { prepareRun } from '../simulate.js';
import type { Step } from '../steps.js';
import type { Caller, SimulateOptions } from '../types.js';
import type { WireKind } from '../wires.js';
import { type Fault, type FaultInjector, scriptedFaults } from './injector.js';
import { type Violation, violationOf } from './invariants.js';
import { interruption, randomCaller, randomFaults } from './random-call.js';

/** All that decides how a call with faults goes, given the flow and its world. */
export interface FaultScenario {
  wire: WireKind;
  now: number;
  steps: Step[];
  faults: Fault[];
}

export type Trial = Awaited<ReturnType<typeof attempt>>;

async function attempt(setup: SimulateOptions, scenario: FaultScenario, caller: Caller, inject: FaultInjector) {
  const { wire, now, steps } = scenario;
  const run = prepareRun({ ...setup, wire, now, actions: false });
  const call = run.call(caller, inject);
  if (!Array.isArray(caller)) call.caller.steps.push(...steps);
  const violation = await call.run().then(
    (ended) => violationOf({ call, ended, jobsRun: run.jobsRun }),
    (error: unknown): Violation => ({ invariant: 'call_ends', message: messageOf(error) }),
  );
  return { call, violation, scenario: { ...scenario, steps: call.caller.taken } };
}

export const replay = (setup: SimulateOptions, scenario: FaultScenario): Promise<Trial> =>
  attempt(setup, scenario, scenario.steps, scriptedFaults(scenario.faults));

/** One call whose caller, transport and faults all follow from `seed`. */
export function seededTrial(setup: SimulateOptions, seed: number): Promise<Trial> {
  const random = new Random(seed);
  const { carriers = [] } = setup;
  const wire = setup.wire ?? (random.chance(0.5) ? undefined : carriers[seed % carriers.length]) ?? 'browser';
  const steps = random.chance(0.3) ? [interruption(random, undefined)] : [];
  const faults: Fault[] = [];
  return attempt(setup, { wire, now: setup.now, steps, faults }, randomCaller(random), randomFaults(random, faults));
}

function* smaller(scenario: FaultScenario): Generator<FaultScenario> {
  const { steps, faults } = scenario;
  for (const kind of new Set(faults.map((fault) => fault.kind))) {
    yield { ...scenario, faults: faults.filter((fault) => fault.kind !== kind) };
  }
  for (const index of faults.keys()) yield { ...scenario, faults: faults.toSpliced(index, 1) };
  for (const index of steps.keys()) {
    const fewer = { ...scenario, steps: steps.toSpliced(index, 1) };
    yield fewer;
    // With a step gone, each later fault's chance comes sooner.
    if (faults.some(({ nth }) => nth > 1)) {
      yield { ...fewer, faults: faults.map((fault) => ({ ...fault, nth: Math.max(1, fault.nth - 1) })) };
    }
  }
}

/** Takes away steps and faults for as long as the same invariant still breaks. */
async function shrink(setup: SimulateOptions, failed: Trial): Promise<Trial> {
  for (const scenario of smaller(failed.scenario)) {
    const trial = await replay(setup, scenario);
    if (trial.violation?.invariant === failed.violation?.invariant) return shrink(setup, { ...trial, scenario });
  }
  return failed;
}

/** Makes calls with seeds from `firstSeed` up, until one breaks an invariant. The tally counts that one too. */
export async function fuzz(
  setup: SimulateOptions,
  firstSeed: number,
  most: number,
  onCall?: (calls: number) => unknown,
) {
  const tally = { calls: 0, virtualMs: 0, faults: 0 };
  while (tally.calls < most) {
    const seed = firstSeed + tally.calls++;
    const trial = await seededTrial(setup, seed);
    tally.virtualMs += (trial.call.observed.hungUpAt ?? setup.now) - setup.now;
    tally.faults += trial.scenario.faults.length;
    if (trial.violation) {
      const { violation = trial.violation, scenario } = await shrink(setup, trial);
      return { ...tally, failure: { seed, violation, scenario } };
    }
    await onCall?.(tally.calls);
  }
  return { ...tally, failure: undefined };
}
