import type { Json, JsonObject } from '../json.js';
import type { Plan } from '../plan/plan.js';
import type { Speakable } from '../wording/speakable.js';
import type { Conversation, Exchange, Steps } from './conversation.js';
import type { Transport } from './input.js';
import type { FailureKind, Job, JobResult } from './job.js';
import type { Meaning, Target } from './listening.js';
import type { Stage } from './stage.js';

/** Of what a `CallStart` means. Raise it when an earlier release would misread one: that release then refuses the call. */
export const ENGINE_VERSION = 2;

export interface CallFacts {
  id: string;
  from: string | null;
  to: string | null;
  direction: 'inbound' | 'outbound';
  transport: Transport;
}

export type ContentSnapshot = Record<string, { text: string; fetchedAt: number }>;

/** All that a call depends on besides its inputs. */
export interface CallStart {
  engine: number;
  /** The root plan. */
  plan: Plan;
  /** A key of `plan.flows`, when that flow runs and not the root. */
  flow?: string;
  call: CallFacts;
  startedAt: number;
  config: JsonObject;
  content: ContentSnapshot;
  /** Starting values. Undeclared names are dropped. */
  slots: JsonObject;
  /** An outbound call with machine detection says nothing until it knows who answered. */
  detectsMachine?: boolean;
  /** Default: four hours. */
  maxDurationMs?: number;
}

/** The part of a menu that the caller last heard. */
export interface MenuView {
  page: number;
  /** Only these were offered, and `amongPage` is the page of them. */
  among?: Target[];
  amongPage?: number;
  /** A day or a time chose them, so they are offered and not guessed at. */
  narrowed?: boolean;
}

/** What a Choose or Collect is asking just now. */
export type Question =
  | ({ about: 'option' } & MenuView)
  | ({ about: 'guess'; guess: Target } & MenuView)
  /** With `part`, some parts of the value are `held`, and `ask` asks for the next. */
  | { about: 'slot'; slot: string; entry?: string; part?: { held: Json; ask: string } }
  | { about: 'offer'; slot: string; value: Json }
  | { about: 'read_back'; slot: string }
  | { about: 'open' }
  | { about: 'review' }
  | { about: 'correction' };

/** What belongs to one visit, and is dropped on leaving the state. */
export interface Visit {
  id: string;
  state: string;
  enteredAt: number;
  /** The call has come back from a detour. */
  resumed: boolean;
  question?: Question;
  /** Misses and silences at this question. */
  misses: number;
  silences: number;
  /** Times asked again for any reason, which bounds the visit. */
  asks: number;
  /** This question has had its one free reply to something that was no answer. */
  clarified?: boolean;
  /** The day that a slot's weekdays count from until it is settled, once the caller has said "next week". */
  countedFrom?: { slot: string; from: string };
  /** Slots written and not yet read back. They are emptied if the call moves on without a yes. */
  unconfirmed: string[];
  declinedOffers: string[];
  skipped: string[];
  awaitedJob?: string;
  /** What is being said ahead of the wait for it, which its result must not cut off. */
  lead?: Speakable[];
  /** Its result, in open conversation, if that came while something was being said. */
  result?: JobResult;
  corrections: number;
  holds: number;
  exchange?: Exchange;
  steps?: Steps;
  doubt?: Doubt;
  doubts: number;
}

/** A key or an utterance, and what it was taken to mean. `text` is absent for keys. */
export interface Reply {
  meaning: Meaning;
  text?: string;
  key?: string;
  /** When the words began. */
  startedAt?: number;
}

/** The caller is being asked whether they meant an urgent interrupt. The rest is what a "no" goes back to. */
export interface Doubt {
  name: string;
  asked: number;
  stage: Stage;
  speaking: boolean;
  /** The words that raised it, where they also answer the stage. */
  reply?: Reply;
  /** The awaited job's, if it has come meanwhile. */
  result?: JobResult;
}

/** What a Collect had settled when a detour began. Values not yet read back wait here, and not in their slots. */
export interface FormProgress extends Pick<Visit, 'declinedOffers' | 'skipped'> {
  unread: [slot: string, value: Json][];
}

/** A finished job that a repeated request would get again. */
export interface SettledJob {
  job: Job;
  result: JobResult;
  late: boolean;
  /** The number and time of the input that brought the result. */
  seq: number;
  at: number;
}

export interface CallState {
  call: CallFacts & { answeredBy: 'human' | 'machine' | 'unknown' | null };
  startedAt: number;
  endsBy: number;
  config: JsonObject;
  content: ContentSnapshot;
  /** `over`: the line is gone. Results may still come in. */
  phase: 'new' | 'detecting' | 'live' | 'over';
  detectsMachine: boolean;
  /** The number and time of the last input applied. */
  seq: number;
  now: number;
  visit: Visit;
  stage: Stage;
  /** True until the stage's speech has been reported done. */
  speaking: boolean;
  slots: JsonObject;
  results: JsonObject;
  errors: Record<string, { kind: FailureKind; message: string; code: string | null }>;
  visits: Record<string, number>;
  /** Where interrupts with `resume` return to. */
  detours: {
    back: string;
    target: string;
    asked: boolean;
    handling: string[];
    oneTurn?: boolean;
    form?: FormProgress;
  }[];
  /** The urgent interrupts that the call is dealing with, which are off meanwhile. */
  handling: string[];
  /** Urgent interrupts that were heard, and wait for a higher one to be dealt with. */
  outranked: string[];
  giveUpsInARow: number;
  /** Failed templates since the caller last did anything. */
  errorsInARow: number;
  /** States entered since the caller last did anything, which bounds every loop. */
  unattendedVisits: number;
  /** The number of the last key or transcript. */
  lastHeardSeq: number;
  /** Jobs with no result yet. */
  jobs: Job[];
  jobCount: number;
  /** The last job to finish, and every late or unknown one. */
  settled: SettledJob[];
  /** Only in a plan with open conversation. */
  conversation?: Conversation;
  /** Fixed on entering an End, or by a hang-up before one. An urgent interrupt during the goodbye undoes it. */
  outcome: string | null;
  /** Why the outcome came about, if the flow did not choose it. */
  explanation?: string;
  /** The End's own words could not be said. */
  unspoken?: boolean;
}
