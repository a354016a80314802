import { createVault } from '../adapters/vault.js';
import { type CallStart, ENGINE_VERSION } from '../engine/call/state.js';
import { sealSlots } from '../engine/protocol/interpreting.js';
import { Run } from './run.js';
import type { SimulateOptions, Simulation } from './types.js';

/** Seals every simulation's sensitive values. Its key lasts as long as the process. */
export const simulationVault = createVault();

export function prepareRun(options: SimulateOptions): Run {
  const { plan, now, config = {}, content = {}, slots = {}, vault = simulationVault } = options;
  const call = { id: 'sim', from: null, to: null, direction: 'inbound' as const, ...options.call };
  const start: CallStart = {
    engine: ENGINE_VERSION,
    plan,
    call: { ...call, transport: plan.needsCaller ? 'simulator' : 'none' },
    startedAt: now,
    config,
    content,
    slots: sealSlots(plan, slots, vault, call.id),
  };
  return new Run(start, { ...options, vault, actionsBegun: 0 });
}

/** One call, or one flow with no caller, on a virtual clock. The same options give the same result. */
export async function simulate(options: SimulateOptions): Promise<Simulation> {
  const run = prepareRun(options);
  return options.plan.needsCaller ? run.withCaller(options.caller ?? []) : run.withoutCaller();
}
