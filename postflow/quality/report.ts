import type { Database } from '../../adapters/database/database.js';
import { type Counts, type QualityQuery, qualityStore, type Sums } from '../../adapters/database/quality.js';

const UNMATCHED_LISTED = 50;

const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

export type Rates = ReturnType<typeof ratesOf>;
export type Figures = ReturnType<typeof figuresOf>;
export type QualityReport = Awaited<ReturnType<typeof qualityReport>>;

/** Rates are from 0 to 1, and null where there was nothing to count. */
function ratesOf(counts: Counts, calls: number) {
  return {
    no_match_rate: ratio(counts.no_matches, counts.turns),
    no_input_rate: ratio(counts.no_inputs, counts.turns + counts.no_inputs),
    refusal_rate: ratio(counts.refusals, counts.confirmations),
    /** A sign of a wrong route. */
    went_back_rate: ratio(counts.went_back, counts.picks),
    /** The mean time from the end of a turn to the reply's first audio. */
    delay_ms: ratio(counts.delay_ms, counts.replies),
    slow_reply_rate: ratio(counts.slow_replies, counts.replies),
    turns_per_call: ratio(counts.turns, calls),
    cost_per_1000_calls_usd: ratio(1000 * counts.cost_usd, calls),
  };
}

function figuresOf(sums: Sums) {
  const { calls, simulated, judged } = sums;
  return {
    calls,
    simulated,
    completion_rate: ratio(sums.completed, calls),
    abandonment_rate: ratio(sums.abandoned, calls),
    ...ratesOf(sums, calls),
    // From 1 to 10. `spread` is the standard deviation of the judge's scores for one and the same call, and the
    // difference of two scores has twice the variance of one.
    tone:
      judged > 0
        ? { mean: sums.tone / judged, spread: Math.sqrt(sums.tone_gap_squared / judged / 2), calls: judged }
        : null,
  };
}

/** Versions are oldest first, and the states where most callers left come first. `day` is the start of a UTC day. */
export async function qualityReport(database: Database, query: QualityQuery = {}) {
  const store = qualityStore(database);
  const [total, versions, days, states, unmatched] = await Promise.all([
    store.total(query),
    store.byVersion(query),
    store.byDay(query),
    store.byState(query),
    store.unmatched(query, UNMATCHED_LISTED),
  ]);
  return {
    total: figuresOf(total),
    versions: versions.map((row) => {
      const { flow, version, first_at, last_at } = row;
      return { flow, version, first_at, last_at, ...figuresOf(row) };
    }),
    days: days.map((row) => ({ day: row.day, ...figuresOf(row) })),
    states: states
      .map((row) => {
        const { flow, state, calls, visits, left } = row;
        return { flow, state, calls, visits, left, left_rate: ratio(left, calls), ...ratesOf(row, calls) };
      })
      .sort((a, b) => b.left - a.left || b.calls - a.calls),
    unmatched,
  };
}
