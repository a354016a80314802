export type { QualityQuery } from '../../adapters/database/quality.js';

/** Rates are from 0 to 1, and null where there was nothing to count. */
export interface Rates {
  /** Of the caller's turns. */
  no_match_rate: number | null;
  /** Of the caller's turns and silences. */
  no_input_rate: number | null;
  /** Of read-backs and "did you mean?" questions. */
  refusal_rate: number | null;
  /** Of options picked. A sign of a wrong route. */
  went_back_rate: number | null;
  /** The mean time from the end of a turn to the reply's first audio. */
  delay_ms: number | null;
  slow_reply_rate: number | null;
  turns_per_call: number | null;
  cost_per_1000_calls_usd: number | null;
}

export interface Figures extends Rates {
  calls: number;
  /** How many of `calls` were simulated. */
  simulated: number;
  completion_rate: number | null;
  abandonment_rate: number | null;
  /** A model's score from 1 to 10. `spread` is the standard deviation of its scores for one and the same call. */
  tone: { mean: number; spread: number; calls: number } | null;
}

export interface StateFigures extends Rates {
  flow: string;
  state: string;
  /** Calls that reached the state. */
  calls: number;
  visits: number;
  /** Calls that ended here unfinished. */
  left: number;
  left_rate: number | null;
}

export interface QualityReport {
  total: Figures;
  /** Oldest first. Times are epoch milliseconds. */
  versions: (Figures & { flow: string; version: string; first_at: number; last_at: number })[];
  /** `day` is the start of a UTC day. */
  days: (Figures & { day: number })[];
  /** Where most callers left comes first. */
  states: StateFigures[];
  /** The commonest first. */
  unmatched: { flow: string; state: string; text: string; calls: number; example_call: string }[];
}
