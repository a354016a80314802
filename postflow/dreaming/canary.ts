import { totalOf } from '../../adapters/database/quality.js';
import { measure } from '../quality/measure.js';
import { loadCalls, type Stores } from './recorded-calls.js';
import { compareShares, mean, verdictOf } from './statistics.js';
import type { CanaryArm, CanaryComparison, Promotion } from './types.js';

/** Of each version. Enough to show a gap of about three points in completion. */
const MAX_CALLS = 2000;

async function armOf(stores: Stores, flow: string, version: string, startedSince: number) {
  const { calls } = await loadCalls(stores, { flow, version, startedSince }, MAX_CALLS);
  const measured = calls
    .filter(({ simulated }) => !simulated)
    .map(({ caller, events }) => {
      const { completed, states } = measure(events);
      return { unit: caller, value: Number(completed), ...totalOf(states.values()) };
    });
  const average = (of: (call: (typeof measured)[number]) => number) =>
    measured.length > 0 ? mean(measured.map(of)) : null;
  const arm: CanaryArm = {
    version,
    calls: measured.length,
    completion_rate: average(({ value }) => value),
    turns_per_call: average(({ turns }) => turns),
    cost_per_1000_calls_usd: average(({ cost_usd }) => 1000 * cost_usd),
  };
  return { arm, measured };
}

/** Callers were assigned by a hash before their calls began, so the two groups differ only by chance and the version. */
export async function compareCanary(
  stores: Stores,
  flow: string,
  { from_version, version, at }: Promotion,
): Promise<CanaryComparison> {
  const [baseline, canary] = [await armOf(stores, flow, from_version, at), await armOf(stores, flow, version, at)];
  const gain = compareShares(baseline.measured, canary.measured);
  return { baseline: baseline.arm, canary: canary.arm, gain, verdict: verdictOf(gain) };
}
