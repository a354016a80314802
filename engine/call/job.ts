import type { Json, JsonObject } from '../json.js';
import type { ModelUse, VerdictRequest } from './models.js';

/** Work that outlives the call, with its arguments already worked out. */
export type DeferredAction = ({ tool: string } | { flow: string }) & {
  /** A tool's input, or slots to set on top of `slots`. */
  args: JsonObject;
  /** As on a tool's job. */
  scope?: JsonObject;
  /** The call's slots when it was deferred. */
  slots: JsonObject;
  /** Counted from when the action starts, which is when the call ends. */
  deadlineMs: number;
  /** The state that deferred it, or `after_call`. */
  promisedBy: string;
};

export type JobWork =
  /** A key of `Plan.tools`, or a built-in tool. `scope` is what an HTTP tool's address and headers may read of the call. */
  | { kind: 'tool'; tool: string; args: JsonObject; scope?: JsonObject }
  /** Ends `ok` once the action is durably queued. */
  | { kind: 'defer'; action: DeferredAction }
  | { kind: 'verdict'; request: VerdictRequest };

export type Job = JobWork & {
  /** Unique within the call. With the call's id it is the idempotency key. */
  id: string;
  /** The earlier job whose key this one runs under. */
  repeats?: string;
  visit: string;
  startedAt: number;
  deadlineAt: number;
};

export type ToolJob = Extract<Job, { kind: 'tool' }>;

export type FailureKind = 'failed' | 'not_started' | 'unknown';

export type JobResult = (
  | { status: 'ok'; value: Json }
  | { status: FailureKind; message: string; code?: string /** What came back with the failure. */; value?: Json }
) & {
  attempts?: number;
  model?: ModelUse;
};

type Keyed = Pick<Job, 'id' | 'repeats'>;

export const keyIdOf = ({ id, repeats }: Keyed): string => repeats ?? id;

export const idempotencyKey = (callId: string, job: Keyed): string => `${callId}-${keyIdOf(job)}`;
