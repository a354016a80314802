import { idempotencyKey, type ToolJob } from '../call/job.js';
import type { CallStart } from '../call/state.js';
import { type JsonObject, own } from '../json.js';
import type { ToolSpec } from '../plan/plan.js';
import { planOf } from '../step.js';

/** All that running a flow's own tool needs. It is an activity's argument, so fields may only be added, as optional. */
export interface ToolRequest {
  name: string;
  /** Absent if the flow declares no such tool. */
  spec: ToolSpec | undefined;
  /** The version of the flow, whose folder holds the tool's module. */
  version: string;
  args: JsonObject;
  /** What an HTTP tool's templates see besides `env`, `config` and `args`. */
  scope?: JsonObject;
  callId: string | null;
  key: string;
  deadlineAt: number;
  config: JsonObject;
  timezone: string;
}

export function toolRequest(start: CallStart, job: ToolJob): ToolRequest {
  const { tools, timezone } = planOf(start);
  return {
    name: job.tool,
    spec: own(tools, job.tool),
    version: start.plan.version,
    args: job.args,
    scope: job.scope,
    callId: start.call.id,
    key: idempotencyKey(start.call.id, job),
    deadlineAt: job.deadlineAt,
    config: start.config,
    timezone,
  };
}
