import type { JobResult, JobWork } from '../../call/job.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject, valueAt } from '../../json.js';
import type { StepTool, ToolStep } from '../../plan/plan.js';
import type { TalkState } from '../../plan/talk.js';
import { printAsPython } from '../../python/values.js';
import { apologise } from '../ending.js';
import { isIdempotent, onlyReads, request } from '../requests.js';
import { filled } from '../scope.js';
import type { Move, Transition } from '../transition.js';
import { conversationOf, exchangeOf, tellTalker, updateConversation, updateExchange } from './conversation.js';
import { isNewMove, leave, recordMove } from './exits.js';
import { awaitJob } from './stages.js';

/** A stage has been set or a move made, so the turn goes no further. */
export type Stop = { move: Move | undefined };

function toolDue(transition: Transition): { step: ToolStep; name: string; tool: StepTool } | undefined {
  const { steps, refresh } = exchangeOf(transition);
  const { plan } = transition;
  const name = refresh === 'due' ? plan.refresh?.tool : steps[0]?.tool;
  const tool = name === undefined ? undefined : plan.stepTools?.[name];
  return steps[0] && tool && name ? { step: steps[0], name, tool } : undefined;
}

function requestFor(transition: Transition, name: string, { reads }: StepTool): JobWork {
  const { slots, results } = transition.state;
  const roots = Object.entries({ slots: filled(slots), results, env: conversationOf(transition).env });
  const args = roots.map(([root, values]) => {
    const isRead = (key: string) => reads.some(([from, member = key]) => from === root && member === key);
    return [root, Object.fromEntries(Object.entries(values).filter(([key]) => isRead(key)))];
  });
  return { kind: 'tool', tool: name, args: Object.fromEntries(args) };
}

/** Runs the steps that are due, until one must be waited for, one routes the call, or none is left that can run. */
export function runSteps(transition: Transition, state: TalkState): Stop | undefined {
  for (let due = toolDue(transition); due; due = toolDue(transition)) {
    const { name, tool } = due;
    const { tried } = conversationOf(transition);
    const { tries, refresh, resumed } = exchangeOf(transition);
    const unfilled =
      state.kind === 'collect' && state.fields.some(({ slot, required }) => required && transition.slot(slot) === null);
    if (tool.needsSlots && unfilled) return undefined;
    const work = requestFor(transition, name, tool);
    const isRepeat = tries > 0 || refresh === 'done';
    const skipped =
      (tool.runOnce && !isRepeat && Object.hasOwn(tried, name)) || (tool.when && !transition.guard(tool.when));
    // Coming back from a detour runs a state's tools again, but must not book the same thing twice.
    const isDone = resumed && !onlyReads(transition.plan.tools[name]) && tried[name] === canonicalJson(work);
    const stop = skipped
      ? nextStep(transition)
      : isDone
        ? succeed(transition, state, due.step)
        : start(transition, state, work, tool);
    if (stop) return stop;
  }
  return undefined;
}

function start(transition: Transition, state: TalkState, work: JobWork, { deadlineMs }: StepTool): Stop | undefined {
  const response = request(transition, { work, deadlineMs, windowMs: 0, retry: exchangeOf(transition).tries > 0 });
  if (!response) return { move: apologise(transition, 'job_limit', 'mustEnd') };
  if (response.result) return settleStep(transition, state, response.result);
  updateExchange(transition, { awaits: 'tool' });
  return { move: awaitJob(transition, response.job) };
}

/** An HTTP tool's value is `{ status, data }`. A function's is the data itself. */
function storedForm(
  transition: Transition,
  name: string,
  result: JobResult,
): JsonObject & { ok: boolean; status: Json; data: Json } {
  const { value = null } = result;
  const { status = null, data = null } =
    transition.plan.tools[name]?.kind === 'http' && isJsonObject(value) ? value : { data: value };
  return { ok: result.status === 'ok', status, data, error: result.status === 'ok' ? null : result.message };
}

function keep(transition: Transition, name: string, tool: StepTool, result: JobResult): void {
  const stored = storedForm(transition, name, result);
  const { tried, env } = conversationOf(transition);
  const work = requestFor(transition, name, tool);
  // A look-up that came to nothing known has not had its one run.
  const ran =
    result.status === 'unknown' && isIdempotent(transition, work)
      ? {}
      : { [name]: stored.ok ? canonicalJson(work) : null };
  const found = (updates: Record<string, string>) =>
    Object.entries(stored.ok ? updates : {}).flatMap(([key, path]): [string, Json][] => {
      const value = valueAt(stored.data, path.split('.')) ?? null;
      return value === null ? [] : [[key, value]];
    });
  const written = found(tool.envUpdates).map(([key, value]) => [key, printAsPython(value)]);
  updateConversation(transition, { tried: { ...tried, ...ran }, env: { ...env, ...Object.fromEntries(written) } });
  for (const [slot, value] of found(tool.slotUpdates)) transition.write(slot, value, 'tool');
  if (tool.storeAs) transition.state.results = { ...transition.state.results, [tool.storeAs]: stored };
}

export function settleStep(transition: Transition, state: TalkState, result: JobResult): Stop | undefined {
  const due = toolDue(transition);
  if (!due) return undefined;
  const { step, name, tool } = due;
  const { tries, refresh } = exchangeOf(transition);
  const stored = storedForm(transition, name, result);
  keep(transition, name, tool, result);
  if (refresh === 'due') return nextStep(transition);
  if (stored.ok) return succeed(transition, state, step);
  if (step.pipeline === undefined) return nextStep(transition);
  if (refresh === undefined && stored.status === transition.plan.refresh?.status) {
    return void updateExchange(transition, { refresh: 'due' });
  }
  const { retries, to, carryOn } = step.onFailure[String(stored.status)] ?? step.onFailure.failed ?? { retries: 0 };
  if (tries < retries) return void updateExchange(transition, { tries: tries + 1 });
  if (carryOn) return nextStep(transition);
  endPipeline(transition, false);
  transition.write('error_context', `${step.pipeline}:${name}`, 'tool');
  if (result.status === 'unknown')
    tellTalker(transition, 'It is not known whether the last request went through. Say that you could not confirm it.');
  const target = to ?? state.talk.onFailure?.[0]?.to;
  return target !== undefined && isNewMove(transition, target)
    ? { move: recordMove(transition, { to: target, cause: 'on_failure' }) }
    : undefined;
}

function succeed(transition: Transition, state: TalkState, { onOk }: ToolStep): Stop | undefined {
  if (onOk === undefined || state.kind === 'end' || exchangeOf(transition).refresh === 'due')
    return nextStep(transition);
  endPipeline(transition, true);
  return isNewMove(transition, onOk) ? { move: leave(transition, state, { to: onOk }, 'pipeline') } : undefined;
}

function nextStep(transition: Transition): undefined {
  const { steps, refresh } = exchangeOf(transition);
  const [step, ...rest] = steps;
  if (refresh === 'due') updateExchange(transition, { refresh: 'done' });
  else if (step?.pipeline !== undefined && step.pipeline !== rest[0]?.pipeline) endPipeline(transition, true);
  else updateExchange(transition, { steps: rest, tries: 0, refresh: undefined });
}

function endPipeline(transition: Transition, ok: boolean): void {
  const { steps } = exchangeOf(transition);
  const rest = steps.filter(({ pipeline }) => pipeline !== steps[0]?.pipeline);
  updateExchange(transition, { steps: rest, tries: 0, refresh: undefined, pipelineFailed: !ok });
  updateConversation(transition, { pipelineOk: ok });
}
