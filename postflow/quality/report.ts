import type { Database } from '../../adapters/database/database.js';
import { type Counts, qualityStore, type Sums } from '../../adapters/database/quality.js';
import type { Figures, QualityQuery, QualityReport, Rates } from './types.js';

const UNMATCHED_LISTED = 50;

const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

function ratesOf(counts: Counts, calls: number): Rates {
  return {
    no_match_rate: ratio(counts.no_matches, counts.turns),
    no_input_rate: ratio(counts.no_inputs, counts.turns + counts.no_inputs),
    refusal_rate: ratio(counts.refusals, counts.confirmations),
    went_back_rate: ratio(counts.went_back, counts.picks),
    delay_ms: ratio(counts.delay_ms, counts.replies),
    slow_reply_rate: ratio(counts.slow_replies, counts.replies),
    turns_per_call: ratio(counts.turns, calls),
    cost_per_1000_calls_usd: ratio(1000 * counts.cost_usd, calls),
  };
}

function figuresOf(sums: Sums): Figures {
  const { calls, simulated, judged } = sums;
  return {
    calls,
    simulated,
    completion_rate: ratio(sums.completed, calls),
    abandonment_rate: ratio(sums.abandoned, calls),
    ...ratesOf(sums, calls),
    // The difference of two scores has twice the variance of one.
    tone:
      judged > 0
        ? { mean: sums.tone / judged, spread: Math.sqrt(sums.tone_gap_squared / judged / 2), calls: judged }
        : null,
  };
}

export async function qualityReport(database: Database, query: QualityQuery = {}): Promise<QualityReport> {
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
    versions: versions.map((row) => ({
      flow: row.flow,
      version: row.version,
      first_at: row.first_at,
      last_at: row.last_at,
      ...figuresOf(row),
    })),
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
