// What the API sends and takes. This is all that the web app may know of the server.

import type { RingingCall, ShownText } from '../../adapters/database/browser-phone.js';
import type { CallRow } from '../../adapters/database/calls.js';
import type { DoNotCallEntry } from '../../adapters/database/do-not-call.js';
import type { Release } from '../../adapters/database/releases.js';
import type { BacklogReport } from '../../adapters/temporal/backlog.js';
import type { ActionView } from '../../engine/actions/messages.js';
import type { Json } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { CallSummary } from '../../engine/protocol/fold.js';
import type { AUDIO_HEADER_BYTES, MAX_TYPED_CHARS } from '../../line/browser.js';
import type { Action, ActionDetail } from '../../postflow/actions/types.js';
import type { Channel } from '../../postflow/archive/types.js';
import type { Projection } from '../../postflow/debugger/project.js';
import type { Candidate } from '../../postflow/dreaming/types.js';
import type { FlowListing } from '../../preflow/catalog.js';
import type { PreparedFlow } from '../../preflow/option-table.js';

export type { ActionView } from '../../engine/actions/messages.js';
export type { BrowserCall as PhoneTicket } from '../../gateway/browser-calls.js';
export type { ClientMessage, ServerMessage } from '../../line/browser.js';
export type { Caption, Status } from '../../line/transport.js';
export type { Action } from '../../postflow/actions/types.js';
export type { Channel } from '../../postflow/archive/types.js';
export type { Diagnosis } from '../../postflow/debugger/diagnose.js';
export type { Clip, Row } from '../../postflow/debugger/rows.js';
export type { Fact, VisitView } from '../../postflow/debugger/visits.js';
export type { CanaryComparison, Review } from '../../postflow/dreaming/promote.js';
export type { Candidate, Estimate, Trial, Verdict } from '../../postflow/dreaming/types.js';
export type { Figures, QualityReport, Rates } from '../../postflow/quality/report.js';
export type { OptionRow, PreparedFlow } from '../../preflow/option-table.js';

/** The app repeats these two numbers, and the compiler holds it to them. */
export type AudioHeaderBytes = typeof AUDIO_HEADER_BYTES;
export type MaxTypedChars = typeof MAX_TYPED_CHARS;

export type Role = 'operator' | 'read_only';

export interface ErrorReply {
  error: { code: string; message: string };
}

export interface Session {
  role: Role;
  temporal_url: string | null;
  /** Without one, outbound calls ring in the browser phone and texts are shown there. */
  carrier: boolean;
}

/** The page of a workflow in the Temporal UI, where one is known. */
interface InTemporal {
  temporal_url: string | null;
}

export interface PhoneInbox {
  ringing: RingingCall[];
  texts: ShownText[];
}

export interface FlowSummary extends Pick<FlowListing, 'name' | 'source' | 'canary' | 'problems'> {
  version: string;
  states: number;
  needs_caller: boolean;
  /** What must be set before its models can be asked, a sentence each. */
  needs: string[];
}

export interface FlowList {
  flows: FlowSummary[];
}

export interface FlowDetail extends FlowSummary {
  plan: Plan;
  releases: Release[];
}

export interface CallList {
  calls: (CallRow & InTemporal)[];
  next: string | null;
}

/** A live call, a finished one or a simulation. */
export interface CallDetail extends CallSummary, Projection, InTemporal {
  archived: boolean;
  plan: Plan;
}

/** Each channel's loudest sample in every `step_ms`, from 0 to 100. */
export type Peaks = { step_ms: number } & Record<Channel, number[]>;

/** What a tool gives in a simulation, where none is run. */
export type StubResult = { status: 'ok'; value: Json } | { status: 'failed' };

export interface Simulated extends CallDetail {
  /** The flow's own tools that the call reached. */
  tools: string[];
}

/** What replay.html holds, besides the audio. */
export interface Replay {
  call: CallDetail;
  prepared: PreparedFlow;
  peaks: Peaks | null;
}

export type ActionCounts = Record<ActionView, number>;

export interface ActionBacklog {
  queues: BacklogReport[];
}

export interface ActionList {
  actions: Action[];
}

export type ActionReply = ActionDetail & InTemporal;

export interface DoNotCallList {
  numbers: DoNotCallEntry[];
}

export interface CandidateList {
  candidates: Candidate[];
}
