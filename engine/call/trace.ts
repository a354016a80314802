import type { Json, JsonObject } from '../json.js';
import type { PlanState } from '../plan/plan.js';
import type { Speakable } from '../wording/speakable.js';
import type { AudioDone, Hangup, Transport } from './input.js';
import type { JobResult } from './job.js';
import type { Meaning } from './listening.js';
import type { ModelUse } from './models.js';
import type { Stage, TimerName } from './stage.js';

export const TRACE_FORMAT = 1;

export interface Candidate {
  name: string;
  to: string | null;
  /** `won`, `lost` (tried and refused), or `not_tried`. */
  result: 'won' | 'lost' | 'not_tried';
  score?: number;
}

/** Who wrote a slot. */
export type Writer = 'caller' | 'set' | 'clear' | 'fresh' | 'offer' | 'list' | 'director' | 'tool';

type StageStarted = { type: 'stage_started'; stage_id: string; talker: boolean; after: Stage['after'] };

export type TraceBody =
  | { type: 'line_attached'; transport: Transport; resumed: boolean; slots: JsonObject }
  /** `visit_id` is the visit entered. `cause` is such as `next`, `option:news`, `interrupt:goodbye`, `on_failure`. */
  | { type: 'transition_committed'; from_visit_id: string | null; to: string; kind: PlanState['kind']; cause: string }
  | { type: 'transition_verdict'; decided_by: string; winner: string | null; candidates: Candidate[] }
  | { type: 'guard_evaluated'; condition: string; result: boolean; reads: JsonObject }
  /** `causal_visit_id` is the visit in which the caller began. */
  | { type: 'key_pressed'; key: string; meaning: Meaning; causal_visit_id: string }
  | {
      type: 'transcription';
      text: string;
      alternatives: string[];
      confidence: number | null;
      source: string;
      started_at: number;
      ended_at: number;
      meaning: Meaning;
      causal_visit_id: string;
    }
  | { type: 'input_ignored'; reason: string; heard: string }
  | { type: 'slot_write'; slot: string; old: Json; new: Json; writer: Writer }
  | {
      type: 'audio_done';
      stage_id: string;
      how: AudioDone['how'];
      played: { text: string; started_at: number; played_ms: number; length_ms: number; source: string }[];
      /** It named a stage that was no longer in force, and changed nothing. */
      stale: boolean;
    }
  | { type: 'timeout'; stage_id: string; timer: TimerName; stale: boolean }
  /** The caller is asked again. */
  | {
      type: 'reprompt';
      reason: 'no_input' | 'no_match' | 'invalid' | 'refused' | 'check_in' | 'repeat' | 'clarify';
      attempt: number;
    }
  | { type: 'confirmation'; about: string; yes: boolean }
  | { type: 'gave_up'; reason: string }
  /** `reused`: a repeated request got this earlier job. */
  | {
      type: 'tool_called';
      job_id: string;
      tool: string;
      args: JsonObject;
      deadline_at: number;
      deferred: boolean;
      reused: boolean;
    }
  | {
      type: 'tool_result';
      job_id: string;
      tool: string;
      status: JobResult['status'];
      value: Json;
      error: string | null;
      attempts: number | null;
      took_ms: number;
      late: boolean;
      causal_visit_id: string;
    }
  | ({ type: 'model_called' } & ModelUse)
  | { type: 'answered_by'; by: string }
  /** `to` is a redirect's state, and `name` an event's. */
  | { type: 'operator_command'; action: string; to: string | null; name?: string }
  | { type: 'warning'; code: string; message: string }
  /** Inputs may be missing here. */
  | { type: 'gap'; reason: string }
  | { type: 'error'; message: string }
  /** `explanation` says why, unless the flow chose the outcome itself. */
  | { type: 'call_ended'; outcome: string; by: Hangup['by']; explanation?: string };

/** `seq` and `at` are those of the input that caused it. */
type Stamp = { seq: number; at: number; visit_id: string };

/** As `step` gives it. `traceOf` puts a stage's speech into words. */
export type StepEvent = (TraceBody | (StageStarted & { speech: Speakable[] })) & Stamp;

/** Sealed values are masked. `part_of` has the `idOf` what each sentence words, except in traces from before there were ids. */
export type TraceEvent = (TraceBody | (StageStarted & { sentences: string[]; part_of?: string[] })) & Stamp;
