import type { Candidate } from '../../engine/call/trace.js';
import type { Json, JsonObject } from '../../engine/json.js';
import type { PlanState } from '../../engine/plan/plan.js';
import type { Annotation, Channel, Manifest } from '../archive/types.js';

// Every `_ms` time here is on the call's clock, as the recording is.

/** `recorded`: an event says so. `derived`: worked out from events or the plan. */
export type Basis = 'recorded' | 'derived' | 'unavailable';

export type Fact<T> =
  { basis: 'recorded' | 'derived'; value: T } | { basis: 'unavailable'; value: null; reason: string };

export interface Exit {
  /** Such as `option:news`, `next`, `on_failure` or `interrupt:goodbye`. */
  trigger: string;
  key: string | null;
  condition: string | null;
  /** Null for an interrupt that repeats. */
  to: string | null;
}

export interface VisitView {
  /** Such as `menu#2`. */
  visit_id: string;
  state: string;
  kind: PlanState['kind'];
  entered_ms: number;
  /** Null in the visit that a live call is in. */
  left_ms: number | null;
  entered_by: Fact<string>;
  /** `to` is null when the call ended here. */
  exit: Fact<{ trigger: string; to: string | null }>;
  legal_exits: Fact<Exit[]>;
  /** `now` is at the cursor, which is the end of the call unless one is given. */
  values: { entry: Fact<JsonObject>; now: Fact<JsonObject>; exit: Fact<JsonObject> };
  heard: Fact<string[]>;
  played: Fact<string[]>;
}

export interface Clip {
  text: string;
  /** Null if it never began. */
  start_ms: number | null;
  played_ms: number;
  cut: boolean;
  source: string | null;
}

/** What happened, how it was decided, and what played as a result. */
export interface Row {
  index: number;
  at_ms: number;
  /** The visit in which it happened, and the one that it led to. */
  visit_id: string;
  reached_visit_id: string;
  /** `label` is a short phrase such as "Pressed 4"; `heard` is the caller's own words or key. */
  trigger: {
    kind: 'start' | 'key' | 'speech' | 'silence' | 'audio' | 'result' | 'timer' | 'operator' | 'line' | 'end';
    label: string;
    heard: string | null;
  };
  decided_by: string | null;
  winner: string | null;
  candidates: Candidate[];
  /** Guards, slot writes, tool and model calls, and moves, a sentence each, in order. */
  steps: string[];
  played: Clip[];
  /** From the trigger to the first audio. */
  delay_ms: number | null;
  /** Indexes into `Projection.diagnoses`. */
  diagnoses: number[];
}

export interface Span {
  channel: Channel;
  source: 'live' | 'backup';
  start_ms: number;
  end_ms: number;
  text: string;
}

export type DiagnosisCode =
  | 'prompt_never_played'
  | 'acknowledgement_missing'
  | 'speech_repeated'
  | 'loop'
  | 'dead_air'
  | 'degraded_model'
  | 'late_tool'
  | 'event_unhandled'
  | 'transcripts_disagree'
  | 'error'
  | 'gap';

export interface Diagnosis {
  code: DiagnosisCode;
  message: string;
  at_ms: number;
  visit_id: string;
  basis: Exclude<Basis, 'unavailable'>;
}

/** Something that arrived in another visit than the one that caused it. */
export interface LateEvent {
  type: string;
  at_ms: number;
  causal_visit_id: string;
  observed_visit_id: string;
}

export interface PauseGap {
  kind: 'caller_wait' | 'our_delay' | 'back_to_back';
  start_ms: number;
  duration_ms: number;
  visit_id: string;
  basis: 'derived';
}

export interface SlotWrite {
  at_ms: number;
  visit_id: string;
  slot: string;
  old: Json;
  new: Json;
  writer: string;
}

export interface Projection {
  call: Manifest;
  /** Why the call ended as it did. Null while it is live, and where the flow chose the outcome. */
  explanation: string | null;
  /** Covers evidence and annotations. `evidence_hash` leaves the annotations out. */
  hash: string;
  evidence_hash: string;
  /** The number of annotations. */
  revision: number;
  visits: VisitView[];
  rows: Row[];
  spans: Span[];
  /** With `visits[0].values.entry`, these give the slots at any moment. */
  slot_writes: SlotWrite[];
  late_events: LateEvent[];
  pause_gaps: PauseGap[];
  diagnoses: Diagnosis[];
  annotations: Annotation[];
  model_cost_usd: number;
}
