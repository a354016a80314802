import type { RecordingChunk } from '../engine/audio/recording.js';
import type { DeferredAction, Job, JobResult, ToolJob } from '../engine/call/job.js';
import type { ModelUse } from '../engine/call/models.js';
import type { TalkerRequest } from '../engine/call/stage.js';
import type { CallFacts, CallStart, CallState, ContentSnapshot } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import type { JsonObject } from '../engine/json.js';
import type { Plan } from '../engine/plan/plan.js';
import type { CallSummary } from '../engine/protocol/fold.js';
import type { CallRecord } from '../engine/protocol/messages.js';
import type { RetryPolicy } from '../engine/tools/attempts.js';
import type { DialPolicy } from '../engine/tools/phone-number.js';
import type { Step } from './steps.js';
import type { WireKind } from './wires.js';

export type Awaitable<T> = T | Promise<T>;

/** What a caller has to go on when the line starts listening. */
export interface CallerView {
  /** `state.stage.listen` is what the line expects. */
  state: CallState;
  /** The sentences heard since the caller was last asked. */
  heard: string[];
  now: number;
}

/** A script, or a function that is asked whenever the line listens and no step is left. No step means a hang-up. */
export type Caller = Step[] | ((view: CallerView) => Awaitable<Step | Step[] | undefined>);

/** `tookMs` is virtual time, 0 by default. Past the job's deadline the result is late, as on a real call. */
export type Timed<T> = T & { tookMs?: number };

export interface JobContext {
  start: CallStart;
  /** Virtual time. */
  now: number;
  /** Default: that for a caller who waits. */
  retryPolicy?: RetryPolicy;
}

/** How a dialled number behaves. With a caller's steps, a person answers; for a transfer they press the accept key. */
export type Callee = 'no_answer' | 'busy' | 'failed' | 'machine' | Caller;

/** Everything outside the call. The clock stands still while a promise is pending. */
export interface World {
  /** Runs a flow's own tool. Without it such tools fail. Built-in tools and `defer` are the simulator's own. */
  tool?(job: ToolJob, context: JobContext): Awaitable<Timed<JobResult>>;
  /** Without it verdicts fail, as they do with no model configured. */
  verdict?(job: Extract<Job, { kind: 'verdict' }>, context: JobContext): Awaitable<Timed<JobResult>>;
  /** The Talker's whole reply. Without it, or with no text, the fallback line is said. */
  talk?(request: TalkerRequest): Awaitable<Timed<{ text: string; use?: ModelUse }>>;
  /** Who is at a number that `callback` or `transfer` dials. Default: a callback is not answered, a transfer is. */
  callee?(dial: { tool: 'callback' | 'transfer'; to: string; attempt: number; now: number }): Callee | undefined;
  /** Staff's answer to `ask_staff`. Default: none, so it fails at its deadline. */
  staff?(args: JsonObject): Timed<{ choice: string; note?: string }> | undefined;
}

export interface SimulateOptions {
  plan: Plan;
  /** Not needed for a flow with no caller. */
  caller?: Caller;
  /** Epoch milliseconds at which the call starts. */
  now: number;
  call?: Partial<Omit<CallFacts, 'transport'>>;
  config?: JsonObject;
  content?: ContentSnapshot;
  slots?: JsonObject;
  world?: World;
  /** Default: any phone number may be dialled. */
  dialPolicy?: DialPolicy;
  /** Whose messages cross the simulated socket. Default `browser`. */
  wire?: WireKind;
  /** The wires that a run of many calls takes besides the browser's. */
  carriers?: WireKind[];
  /** Also run what the call deferred, and its `after_call`. Default false. */
  actions?: boolean;
  /** Keep the recording, in which a tone stands for each sentence. Default false. */
  record?: boolean;
  /** Told of events as they happen, those of later actions and callbacks included. */
  onEvent?(event: TraceEvent, callId: string): void;
  /** Told of each attempt at a callback that nobody picked up, which has no events. */
  onUnanswered?(dial: { attempt: number; outcome: 'busy' | 'no_answer' | 'failed'; at: number }): void;
}

export interface SimulatedAction {
  action: DeferredAction;
  result: JobResult;
  /** The run of a deferred flow. */
  run?: Simulation;
}

export interface Simulation {
  record: CallRecord;
  state: CallState;
  events: TraceEvent[];
  summary: CallSummary;
  /** Steps that the call ended before. */
  unusedSteps: Step[];
  /** Texts that `sms` would have sent, and calls that `callback` made, from this run's own states. */
  texts: { to: string; text: string; at: number }[];
  callbacks: Simulation[];
  actions: SimulatedAction[];
  /** Why an entry of `after_call` could not be queued. */
  problems: string[];
  recording: RecordingChunk[];
}
