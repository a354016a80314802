import { groupBy } from '../debugger/timeline.js';
import type { Estimate, Verdict } from './types.js';

/** The chance that any interval of a whole run misses the truth. Half of it is on the side of a false win. */
const ALPHA = 0.05;
/** With fewer independent units than this, no interval is to be trusted. */
export const LEAST_UNITS = 20;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number => (values.length > 0 ? sum(values) / values.length : 0);

/** The value that `share` of the values do not exceed. */
export const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)] ?? 0;

/** Student's t for `tried` two-sided intervals at once (Bonferroni). Abramowitz and Stegun, 26.2.23 and 26.7.5. */
export function criticalValue(tried: number, units: number): number {
  const t = Math.sqrt(-2 * Math.log(ALPHA / 2 / Math.max(1, tried)));
  const z =
    t - (2.515517 + 0.802853 * t + 0.010328 * t ** 2) / (1 + 1.432788 * t + 0.189269 * t ** 2 + 0.001308 * t ** 3);
  const freedom = Math.max(1, units - 1);
  return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
}

export interface Observation {
  /** One caller's calls are not independent, so each caller counts once. */
  unit: string;
  value: number;
}

/**
 * Most calls do not change, and a few lucky ones would look certain. So, as in Agresti and Coull's interval, the
 * spread is widened by some imagined units of the size `scale`: by default, that of a typical change.
 */
function summarise(observations: Observation[], tried: number, scale?: number) {
  const values = [...groupBy(observations, ({ unit }) => unit).values()].map((own) =>
    mean(own.map(({ value }) => value)),
  );
  const centre = mean(values);
  const critical = criticalValue(tried, values.length);
  const typical = scale ?? Math.sqrt(mean(values.filter((value) => value !== 0).map((value) => value ** 2)));
  const squares = sum(values.map((value) => (value - centre) ** 2)) + (critical ** 2 / 2) * typical ** 2;
  return { centre, units: values.length, margin: (critical * Math.sqrt(squares)) / Math.max(1, values.length) };
}

/** For paired differences. */
export function estimate(differences: Observation[], tried: number, scale?: number): Estimate {
  const { centre, margin, units } = summarise(differences, tried, scale);
  return { mean: centre, low: centre - margin, high: centre + margin, units };
}

/** For two separate groups of values from 0 to 1: how much higher the second is. */
export function compareShares(first: Observation[], second: Observation[]): Estimate {
  const [a, b] = [summarise(first, 1, 1), summarise(second, 1, 1)];
  const [gap, margin] = [b.centre - a.centre, Math.hypot(a.margin, b.margin)];
  return {
    mean: gap,
    low: Math.max(-1, gap - margin),
    high: Math.min(1, gap + margin),
    units: Math.min(a.units, b.units),
  };
}

export function verdictOf({ low, high, units }: Estimate): Verdict {
  if (units < LEAST_UNITS) return 'not_enough_evidence';
  if (low > 0) return 'better';
  return high < 0 ? 'worse' : 'not_enough_evidence';
}
