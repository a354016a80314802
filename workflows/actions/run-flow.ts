import { patched, workflowInfo } from '@temporalio/workflow';
import { type ActionEnding, type Finished, resultEntries } from '../../engine/actions/entries.js';
import { actionStart, flowResult, stepOf } from '../../engine/actions/starts.js';
import type { Input, InputBody } from '../../engine/call/input.js';
import type { DeferredAction, Job, JobResult } from '../../engine/call/job.js';
import type { CallStart, CallState } from '../../engine/call/state.js';
import { initialState, planOf, step } from '../../engine/step.js';
import { failed } from '../../engine/tools/attempts.js';
import { stepFailure } from '../../engine/tools/callback.js';
import type { ActionContext } from './action-context.js';
import { DeferredActions } from './deferred-actions.js';
import { perform } from './perform.js';

/** A fifth of the length at which Temporal ends a run, which leaves room for the longest single step. */
const MOST_HISTORY_EVENTS = 10_000;

/** A flow with no caller, moved by the same `step` as a call. */
class FlowRun {
  state: CallState;
  readonly inputs: Input[] = [];

  constructor(readonly start: CallStart) {
    this.state = initialState(start);
  }

  apply(body: InputBody, at = Date.now()): void {
    const input = { ...body, seq: this.state.seq + 1, at };
    this.state = step(planOf(this.start), this.state, input).state;
    this.inputs.push(input);
  }
}

async function doStep(context: ActionContext, run: FlowRun, deferred: DeferredActions, job: Job): Promise<JobResult> {
  if (job.kind === 'defer') return deferred.defer(job);
  if (job.kind === 'verdict') return failed('A flow with no caller has nothing for a model to judge.', 'no_caller');
  const result = await perform({ context, start: run.start, slots: run.state.slots, job });
  const said = `${run.state.visit.state} (${job.tool}): ${result.status === 'ok' ? 'done.' : result.message}`;
  const value = result.status === 'ok' ? result.value : undefined;
  await context.record('step', said, { status: 'running', nextAt: null, error: null }, { value });
  return result;
}

/** A flow has failed if it broke off, or if the last thing that it did was to fail. */
function endingOf({ request }: ActionContext, run: FlowRun, last: Finished | undefined): ActionEnding {
  const retryFrom = (inputs: Input[]) => ({ ...request, resume: { startedAt: run.start.startedAt, inputs } });
  const fault = last && stepFailure(last.job, last.result);
  if (fault) return { result: fault, retry: retryFrom(run.inputs.slice(0, -1)) };
  return { result: flowResult(run.state), ...(run.state.outcome === null && { retry: retryFrom(run.inputs) }) };
}

/** A retry folds the results that the flow had, and so goes on from the step that failed, repeating no other. */
export async function runFlow(
  context: ActionContext,
  action: DeferredAction & { flow: string },
  deadlineAt: number,
): Promise<ActionEnding> {
  const { id, origin, resume } = context.request;
  const run = new FlowRun(actionStart(origin, action, resume?.startedAt ?? Date.now()));
  const deferred = new DeferredActions(run.start, { id, deadlineAt, run: context.request.run });
  if (resume) for (const input of resume.inputs) run.apply(input, input.at);
  else run.apply({ type: 'attach', transport: 'none' });

  const done: Finished[] = [];
  for (let [wanted] = run.state.jobs; wanted; [wanted] = run.state.jobs) {
    if (context.cancelled || Date.now() >= deadlineAt || workflowInfo().historyLength > MOST_HISTORY_EVENTS) break;
    const renewed = resume && done.length === 0 ? Date.now() - wanted.startedAt : 0;
    const job = stepOf(context.request, wanted, Math.min(wanted.deadlineAt + renewed, deadlineAt));
    const result = await doStep(context, run, deferred, job).catch(async (error: unknown) => {
      // Or what it has deferred so far would wait for its deadline.
      if (patched('release-when-broken-off')) await deferred.release(run.state);
      throw error;
    });
    done.push({ job, result, late: false });
    // A step that the cancel stopped has not failed, so its `on_failure` is not taken.
    if (context.cancelled && result.status !== 'ok') break;
    run.apply({ type: 'result', job: wanted.id, result });
    // An unknown result that ends the flow is the action's own failure. Any other would go unseen.
    const doubts =
      run.state.jobs.length > 0 ? resultEntries(run.start, run.state.slots, done.slice(-1), id, Date.now()) : [];
    if (doubts.length > 0) await context.write('Put a result in front of staff', doubts);
  }
  if (context.cancelled && run.state.outcome === null) {
    run.apply({ type: 'hangup', by: 'operator', outcome: 'cancelled' });
    await deferred.release(run.state);
    const last = done.at(-1)?.result;
    return { result: last?.status === 'unknown' ? last : failed('It was cancelled.', 'cancelled') };
  }
  await deferred.release(run.state);
  return endingOf(context, run, done.at(-1));
}
