import type { JobResult, JobWork } from '../../../call/job.js';
import { canonicalJson, filled, isJsonObject, type Json, mapValues, pickBy, valueAt } from '../../../json.js';
import type { StepTool, ToolStep } from '../../../plan/plan.js';
import { fieldsOf, type TalkState } from '../../../plan/talk.js';
import { printAsPython } from '../../../python/values.js';
import { apologise } from '../../ending.js';
import { isIdempotent, onlyReads, request } from '../../jobs.js';
import type { Next, Transition } from '../../transition.js';
import { isNewMove, leave, recordMove } from './exits.js';
import { beginHandler } from './handlers.js';
import { tellTalker } from './memory.js';
import { awaitJob } from './stages.js';

const UNCONFIRMED = 'It is not known whether the last request went through. Say that you could not confirm it.';

/** A stage has been set or a move made, so nothing more is done for this input. */
type Stop = { move: Next };

/** A step, and the tool that it calls now, which may be the one that refreshes its credentials. */
type Due = { step: ToolStep; name: string; tool: StepTool };

function toolDue({ plan, steps }: Transition): Due | undefined {
  const [step] = steps.due;
  const name = (steps.refresh === 'due' ? plan.refresh : step)?.tool ?? '';
  const tool = plan.stepTools?.[name];
  return step && tool && { step, name, tool };
}

function requestFor(transition: Transition, { name, tool: { reads } }: Due): JobWork {
  const { slots, results } = transition.state;
  const roots = { slots: filled(slots), results, env: transition.conversation.env };
  const args = mapValues(roots, (values, root) =>
    pickBy(values, (_value, key) => reads.some(([from, member = key]) => from === root && member === key)),
  );
  return { kind: 'tool', tool: name, args };
}

/** Runs the steps that are due, until one must be waited for, one routes the call, or none is left that can run. */
export function runSteps(transition: Transition, state: TalkState): Stop | undefined {
  for (let due = toolDue(transition); due; due = toolDue(transition)) {
    const lacksSlots = transition.emptyAmong(fieldsOf(state)).some(({ required }) => required);
    if (due.tool.needsSlots && lacksSlots) return undefined;
    const stop = runStep(transition, state, due);
    if (stop) return stop;
  }
  return beginHandler(transition) ? runSteps(transition, state) : undefined;
}

function runStep(transition: Transition, state: TalkState, due: Due): Stop | undefined {
  const { plan, visit, steps, conversation } = transition;
  const { step, name, tool } = due;
  const hadItsRun = Object.hasOwn(conversation.tried, name) && steps.tries === 0 && steps.refresh !== 'done';
  if ((tool.runOnce && hadItsRun) || (tool.when && !transition.guard(tool.when))) return nextStep(transition);
  const work = requestFor(transition, due);
  // Coming back from a detour runs a state's tools again, but must not book the same thing twice.
  if (visit.resumed && !onlyReads(plan.tools[name]) && conversation.tried[name] === canonicalJson(work))
    return succeed(transition, state, step);
  const response = request(transition, { work, deadlineMs: tool.deadlineMs, windowMs: 0, retry: steps.tries > 0 });
  if (!response) return { move: apologise(transition, 'job_limit', 'mustEnd') };
  if (response.result) return settleStep(transition, state, response.result);
  steps.sent = true;
  return { move: awaitJob(transition, response.job) };
}

/** Stores a result, and what it gives to `env` and to slots. Gives its HTTP status. */
function keep(transition: Transition, due: Due, result: JobResult): Json {
  const { plan, state, conversation } = transition;
  const { name, tool } = due;
  const { value = null } = result;
  const ok = result.status === 'ok';
  // An HTTP tool's value is `{ status, data }`. A function's is the data itself.
  const { status = null, data = null } =
    plan.tools[name]?.kind === 'http' && isJsonObject(value) ? value : { data: value };
  const work = requestFor(transition, due);
  // A look-up that came to nothing known has not had its one run.
  if (result.status !== 'unknown' || !isIdempotent(transition, work))
    conversation.tried = { ...conversation.tried, [name]: ok ? canonicalJson(work) : null };
  const found = (updates: Record<string, string>) =>
    filled(mapValues(ok ? updates : {}, (path) => valueAt(data, path.split('.')) ?? null));
  conversation.env = { ...conversation.env, ...mapValues(found(tool.envUpdates), printAsPython) };
  for (const [slot, given] of Object.entries(found(tool.slotUpdates))) transition.write(slot, given, 'tool');
  const stored = { ok, status, data, error: ok ? null : result.message };
  if (tool.storeAs) state.results = { ...state.results, [tool.storeAs]: stored };
  return status;
}

export function settleStep(transition: Transition, state: TalkState, result: JobResult): Stop | undefined {
  const { plan, steps } = transition;
  const due = toolDue(transition);
  if (!due) return undefined;
  const { step, name } = due;
  const status = keep(transition, due, result);
  if (result.status === 'ok') return succeed(transition, state, step);
  if (steps.refresh === 'due' || step.pipeline === undefined) return nextStep(transition);
  const { retries, to, carryOn } = step.onFailure[String(status)] ?? step.onFailure.failed ?? { retries: 0 };
  if (steps.refresh === undefined && status === plan.refresh?.status) steps.refresh = 'due';
  else if (steps.tries < retries) steps.tries++;
  else if (carryOn) nextStep(transition);
  else {
    endPipeline(transition, false);
    transition.write('error_context', `${step.pipeline}:${name}`, 'tool');
    if (result.status === 'unknown') tellTalker(transition, UNCONFIRMED);
    const target = to ?? state.talk.onFailure?.[0]?.to;
    if (target !== undefined && isNewMove(transition, target))
      return { move: recordMove(transition, { to: target, cause: 'on_failure' }) };
  }
  return undefined;
}

function succeed(transition: Transition, state: TalkState, { onOk }: ToolStep): Stop | undefined {
  if (onOk === undefined || state.kind === 'end' || transition.steps.refresh === 'due') return nextStep(transition);
  endPipeline(transition, true);
  return isNewMove(transition, onOk) ? { move: leave(transition, state, { to: onOk }, 'pipeline') } : undefined;
}

function nextStep(transition: Transition): undefined {
  const { steps } = transition;
  const [step, ...due] = steps.due;
  if (steps.refresh === 'due') steps.refresh = 'done';
  else if (step?.pipeline !== undefined && step.pipeline !== due[0]?.pipeline) endPipeline(transition, true);
  else Object.assign(steps, { due, tries: 0, refresh: undefined });
}

function endPipeline({ steps, conversation }: Transition, ok: boolean): void {
  const due = steps.due.filter(({ pipeline }) => pipeline !== steps.due[0]?.pipeline);
  Object.assign(steps, { due, tries: 0, refresh: undefined, failed: !ok });
  conversation.pipelineOk = ok;
}
