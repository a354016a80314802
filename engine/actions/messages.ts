import type { Input } from '../call/input.js';
import type { DeferredAction, FailureKind } from '../call/job.js';
import type { CallStart } from '../call/state.js';
import type { Json, JsonObject } from '../json.js';

/** A failed action's request is stored for a retry, perhaps by a later release. */
export const ACTION_FORMAT = 1;

/** The one argument of an `action` workflow. It is in every history, so fields may only be added, as optional. */
export interface ActionRequest {
  format: typeof ACTION_FORMAT;
  /** Begins with the call's id. It is the idempotency key of a tool, and the start of every key in a flow. */
  id: string;
  /** Counts from 1, and rises with each retry by staff. */
  run: number;
  action: DeferredAction;
  /** The call, or the flow with no caller, that deferred it. */
  origin: CallStart;
  /** The action whose flow deferred this one. */
  parentId?: string;
  /** The work waits to be released when its call ends, but not past this time. Absent: it begins at once. */
  heldUntil?: number;
  /** How far a flow had come before the step that failed. */
  resume?: { startedAt: number; inputs: Input[] };
  retriedBy?: Staff;
}

export const actionName = ({ action, origin }: ActionRequest): string =>
  'tool' in action ? action.tool : (origin.plan.flows[action.flow]?.name ?? action.flow);

export interface Staff {
  by: string;
  note?: string;
}

export type StaffCommand = Staff &
  ({ type: 'retry' | 'cancel' } | { type: 'answer'; question: string; choice: string });

/** `question`: from `ask_staff`. `result`: a late or unknown result of a call's tool. `problem`: anything else. */
export type ActionKind = 'action' | 'question' | 'result' | 'problem';

const ACTION_STATUSES = ['waiting', 'running', 'needs_staff', 'failed', 'done', 'cancelled', 'resolved'] as const;
export type ActionStatus = (typeof ACTION_STATUSES)[number];

/** `attention` is all that waits for a person: `needs_staff`, `failed` and `overdue`. */
export const ACTION_VIEWS = ['attention', 'overdue', ...ACTION_STATUSES, 'all'] as const;
export type ActionView = (typeof ACTION_VIEWS)[number];

export interface ActionError {
  kind: FailureKind;
  message: string;
  code: string | null;
}

/** What an entry in the queue begins with. */
export interface ActionOpening {
  kind: ActionKind;
  /** What was deferred, or what is asked. */
  title: string;
  callId: string;
  flow: string;
  /** The other party's number, else one that they left. */
  caller: string | null;
  /** The state that deferred it, or `after_call`. */
  promisedBy: string;
  parentId: string | null;
  args: JsonObject;
  slots: JsonObject;
  details: Json;
  choices: string[];
}

export interface ActionChange {
  status?: ActionStatus;
  result?: Json;
  error?: ActionError | null;
  deadlineAt?: number | null;
  /** When a waiting action goes on. */
  nextAt?: number | null;
  workflowId?: string;
  /** What a retry would start. */
  request?: ActionRequest | null;
}

export type ActionEventType =
  | 'queued'
  | 'started'
  | 'step'
  | 'attempt'
  | 'attempt_failed'
  | 'waiting'
  | 'dialled'
  | 'asked'
  | 'reported'
  | 'done'
  | 'failed'
  | 'retried'
  | 'cancelled'
  | 'answered'
  | 'resolved';

export interface ActionEvent {
  at: number;
  type: ActionEventType;
  /** A sentence for staff. */
  message: string;
  /** The person who did it. */
  by?: string;
  note?: string;
  /** A call that the action made. */
  callId?: string;
  /** What a step gave. */
  value?: Json;
}

/** One thing that happened to an entry in the queue. Recording the same `key` again changes nothing. */
export interface ActionUpdate {
  id: string;
  key: string;
  event: ActionEvent;
  opening?: ActionOpening;
  change?: ActionChange;
}

export const WEBHOOK_EVENTS = [
  'call.ended',
  'action.done',
  'action.failed',
  'action.cancelled',
  'action.needs_staff',
] as const;

export interface WebhookEvent {
  /** The same on every delivery of one event. */
  id: string;
  type: (typeof WEBHOOK_EVENTS)[number];
  at: number;
  data: JsonObject;
}

/** An endpoint as a history may show it: its address can hold a secret. */
export interface WebhookTarget {
  id: string;
  host: string;
}

/** Both the person's command and the new run record this, so the queue shows it whichever comes first. */
export function retriedUpdate(
  request: ActionRequest,
  workflowId: string,
  { by, note }: Staff,
  at: number,
): ActionUpdate {
  return {
    id: request.id,
    key: `${request.run}.0`,
    event: { at, type: 'retried', message: 'Retried.', by, note },
    change: { status: 'waiting', error: null, request: null, deadlineAt: at + request.action.deadlineMs, workflowId },
  };
}
