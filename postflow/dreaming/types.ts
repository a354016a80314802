import type { Json } from '../../engine/json.js';

export const CANDIDATE_FORMAT = 1;

/** One change to a flow's YAML or JSON. `file` is from the root flow's folder. In a list, a key is an item's `id`. */
export type Edit = { file: string; path: string[] } /** `default` sets it only if it is absent. */ & (
  | { op: 'set' | 'default'; value: Json }
  | { op: 'append'; values: Json[] }
  | { op: 'remove' }
);

export interface Proposal {
  kind:
    | 'alias'
    | 'example'
    | 'threshold'
    | 'timeout'
    | 'order'
    | 'option'
    | 'turn_budget'
    | 'exit'
    | 'prompt'
    | 'model'
    | 'patch';
  title: string;
  /** What suggested it, as a sentence. */
  reason: string;
  edits: Edit[];
  /** It exists only in simulation, and cannot be promoted. */
  shadow: boolean;
}

export type Verdict = 'better' | 'worse' | 'not_enough_evidence';

/** A mean and its interval. Above zero, the candidate is the better. */
export interface Estimate {
  mean: number;
  low: number;
  high: number;
  /** Independent units behind it: callers, or cases. */
  units: number;
}

export interface CallEffect {
  id: string;
  /** In the evidence's unit. Null where the recording cannot say. */
  gain: number | null;
  /** Where the caller would first have heard something else. Replay is evidence up to here, and no further. */
  departs?: { visit_id: string; at_ms: number };
}

export interface Trial {
  verdict: Verdict;
  rests_on: 'replay' | 'simulated_callers' | 'model_runs';
  /** Such as "turns saved per call". */
  unit: string;
  gain: Estimate;
  /** The interval allows for this many candidates having been tried on this version. */
  tried: number;
  calls: { tested: number; changed: number; better: number; worse: number };
  /** The recorded calls were themselves simulated. */
  simulated_calls: boolean;
  /** The calls that changed most, both ways. */
  behind: CallEffect[];
  /** What a reader should know before trusting it, as sentences. */
  notes: string[];
}

export interface Promotion {
  at: number;
  from_version: string;
  version: string;
  /** Below 1 while only some callers get it. */
  share: number;
}

export interface Candidate extends Proposal {
  format: number;
  /** From the flow's name and the edits, so the same change keeps its id. */
  id: string;
  flow: string;
  /** The root flow's file, and the version that the evidence is about. */
  path: string;
  base_version: string;
  created_at: number;
  status: 'open' | 'dismissed' | 'canary' | 'promoted' | 'rolled_back';
  /** A unified diff against that version. */
  diff: string;
  evidence: Trial;
  promotion?: Promotion;
}
