import { sleep } from '@temporalio/workflow';
import type { Job, JobResult } from '../../engine/call/job.js';
import type { ModelUse } from '../../engine/call/models.js';
import type { CallStart } from '../../engine/call/state.js';
import { isJsonObject } from '../../engine/json.js';
import { failed, LIVE_RETRY_POLICY, TOO_LATE } from '../../engine/tools/attempts.js';
import { toolRequest } from '../../engine/tools/request.js';
import type { DeferredActions } from '../actions/deferred-actions.js';
import { activities, reasonOf, thrownBy } from '../activities.js';
import { MOVED, runTool, type ToolTiming } from './run-tool.js';

const LIVE_TIMING: ToolTiming = {
  retryPolicy: LIVE_RETRY_POLICY,
  // A killed worker delays a Do by under 3 s. A shorter time would cost more heartbeats, or take a busy worker for dead.
  heartbeatTimeoutMs: 2000,
  // The caller has moved on by then, but staff are better served by a late answer than by "unknown".
  graceMs: 5000,
};

const liveClock = {
  now: () => Date.now(),
  sleepUntil: (at: number) => sleep(Math.max(1, at - Date.now()), { summary: 'Wait to retry' }).then(() => true),
};

const isModelUse = (detail: unknown): detail is ModelUse => isJsonObject(detail) && 'latency_ms' in detail;

/** A verdict changes nothing outside, so it is always safe to retry, and one that broke off has simply failed. */
async function runVerdict({ request, visit, deadlineAt }: Extract<Job, { kind: 'verdict' }>): Promise<JobResult> {
  const { askModel } = activities(`Ask the ${request.role} (${request.model}), for ${visit}`, {
    // The extra second lets the activity report its own timeout, with the model's name.
    scheduleToCloseTimeout: deadlineAt - Date.now() + 1000,
    retry: { initialInterval: 100, maximumAttempts: 2 },
  });
  try {
    const { value, use } = await askModel(request, deadlineAt);
    return { status: 'ok', value, model: use };
  } catch (error) {
    const reported = thrownBy(error);
    return { ...failed(reasonOf(error), reported?.type ?? 'slow'), model: reported?.details?.find(isModelUse) };
  }
}

/** Does one job of a live call, other than those that need its phone line, and gives its one result. It never throws. */
export async function runJob(
  start: CallStart,
  deferred: DeferredActions,
  job: Job,
  moved: boolean,
): Promise<JobResult> {
  if (Date.now() >= job.deadlineAt) return moved ? MOVED : TOO_LATE;
  try {
    if (job.kind === 'defer') return await deferred.defer(job);
    if (job.kind === 'verdict') return await runVerdict(job);
    return await runTool(toolRequest(start, job), job.visit, { ...LIVE_TIMING, moved }, liveClock);
  } catch (error) {
    return { status: 'unknown', message: reasonOf(error) };
  }
}
