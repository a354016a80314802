import type { JobResult, JobWork } from '../job.js';
import { canonicalJson, isJsonObject, type Json, type JsonObject, valueAt } from '../json.js';
import { apologise } from '../machine/ending.js';
import { isIdempotent, onlyReads, request } from '../machine/requests.js';
import type { Move, Turn } from '../machine/turn.js';
import { PHRASES } from '../phrases.js';
import { conversationOf, exchangeOf, tellTalker, updateConversation, updateExchange } from './conversation.js';
import { filled, holds, printAsPython } from './dialect.js';
import { isNewMove, leave, recordMove } from './exits.js';
import type { PlaybookTool, TalkState, ToolStep } from './plan.js';
import { awaitJob } from './stages.js';
import { store } from './values.js';

/** A stage has been set or a move made, so the turn goes no further. */
export type Stop = { move: Move | undefined };

function toolDue(turn: Turn): { step: ToolStep; name: string; tool: PlaybookTool } | undefined {
  const { steps, refresh } = exchangeOf(turn);
  const { playbook } = turn.plan;
  const name = refresh === 'due' ? playbook?.refresh?.tool : steps[0]?.tool;
  const tool = name === undefined ? undefined : playbook?.tools[name];
  return steps[0] && tool && name ? { step: steps[0], name, tool } : undefined;
}

function requestFor(turn: Turn, name: string, { reads }: PlaybookTool): JobWork {
  const { slots, results } = turn.state;
  const roots = Object.entries({ slots: filled(slots), results, env: conversationOf(turn).env });
  const args = roots.map(([root, values]) => {
    const isRead = (key: string) => reads.some(([from, member = key]) => from === root && member === key);
    return [root, Object.fromEntries(Object.entries(values).filter(([key]) => isRead(key)))];
  });
  return { kind: 'tool', tool: name, args: Object.fromEntries(args) };
}

/** Runs the steps that are due, until one must be waited for, one routes the call, or none is left that can run. */
export function runSteps(turn: Turn, state: TalkState): Stop | undefined {
  for (let due = toolDue(turn); due; due = toolDue(turn)) {
    const { name, tool } = due;
    const { tried } = conversationOf(turn);
    const { tries, refresh, resumed } = exchangeOf(turn);
    const unfilled =
      state.kind === 'collect' && state.fields.some(({ slot, required }) => required && turn.slot(slot) === null);
    if (tool.needsSlots && unfilled) return undefined;
    const work = requestFor(turn, name, tool);
    const isRepeat = tries > 0 || refresh === 'done';
    const skipped = (tool.runOnce && !isRepeat && Object.hasOwn(tried, name)) || (tool.when && !holds(turn, tool.when));
    // Coming back from a detour runs a state's tools again, but must not book the same thing twice.
    const isDone = resumed && !onlyReads(turn.plan.tools[name]) && tried[name] === canonicalJson(work);
    const stop = skipped ? nextStep(turn) : isDone ? succeed(turn, state, due.step) : start(turn, state, work, tool);
    if (stop) return stop;
  }
  return undefined;
}

function start(turn: Turn, state: TalkState, work: JobWork, { deadlineMs }: PlaybookTool): Stop | undefined {
  const response = request(turn, { work, deadlineMs, windowMs: 0, retry: exchangeOf(turn).tries > 0 });
  if (!response) return { move: apologise(turn, 'limit_reached', PHRASES.mustEnd) };
  if (response.result) return settleStep(turn, state, response.result);
  updateExchange(turn, { awaits: 'tool' });
  return { move: awaitJob(turn, response.job) };
}

/** An HTTP tool's value is `{ status, data }`. A function's is the data itself. */
function storedForm(
  turn: Turn,
  name: string,
  result: JobResult,
): JsonObject & { ok: boolean; status: Json; data: Json } {
  const { value = null } = result;
  const { status = null, data = null } =
    turn.plan.tools[name]?.kind === 'http' && isJsonObject(value) ? value : { data: value };
  return { ok: result.status === 'ok', status, data, error: result.status === 'ok' ? null : result.message };
}

function keep(turn: Turn, name: string, tool: PlaybookTool, result: JobResult): void {
  const stored = storedForm(turn, name, result);
  const { tried, env } = conversationOf(turn);
  const work = requestFor(turn, name, tool);
  // A look-up that came to nothing known has not had its one run.
  const ran =
    result.status === 'unknown' && isIdempotent(turn, work) ? {} : { [name]: stored.ok ? canonicalJson(work) : null };
  const found = (updates: Record<string, string>) =>
    Object.entries(stored.ok ? updates : {}).flatMap(([key, path]): [string, Json][] => {
      const value = valueAt(stored.data, path.split('.')) ?? null;
      return value === null ? [] : [[key, value]];
    });
  const written = found(tool.envUpdates).map(([key, value]) => [key, printAsPython(value)]);
  updateConversation(turn, { tried: { ...tried, ...ran }, env: { ...env, ...Object.fromEntries(written) } });
  for (const [slot, value] of found(tool.slotUpdates)) store(turn, slot, value, 'tool');
  if (tool.storeAs) turn.state.results = { ...turn.state.results, [tool.storeAs]: stored };
}

export function settleStep(turn: Turn, state: TalkState, result: JobResult): Stop | undefined {
  const due = toolDue(turn);
  if (!due) return undefined;
  const { step, name, tool } = due;
  const { tries, refresh } = exchangeOf(turn);
  const stored = storedForm(turn, name, result);
  keep(turn, name, tool, result);
  if (refresh === 'due') return nextStep(turn);
  if (stored.ok) return succeed(turn, state, step);
  if (step.pipeline === undefined) return nextStep(turn);
  if (refresh === undefined && stored.status === turn.plan.playbook?.refresh?.status) {
    return void updateExchange(turn, { refresh: 'due' });
  }
  const { retries, to, carryOn } = step.onFailure[String(stored.status)] ?? step.onFailure.failed ?? { retries: 0 };
  if (tries < retries) return void updateExchange(turn, { tries: tries + 1 });
  if (carryOn) return nextStep(turn);
  endPipeline(turn, false);
  store(turn, 'error_context', `${step.pipeline}:${name}`, 'tool');
  if (result.status === 'unknown')
    tellTalker(turn, 'It is not known whether the last request went through. Say that you could not confirm it.');
  const target = to ?? state.talk.onFailure?.[0]?.to;
  return target !== undefined && isNewMove(turn, target)
    ? { move: recordMove(turn, { to: target, cause: 'on_failure' }) }
    : undefined;
}

function succeed(turn: Turn, state: TalkState, { onOk }: ToolStep): Stop | undefined {
  if (onOk === undefined || state.kind === 'end' || exchangeOf(turn).refresh === 'due') return nextStep(turn);
  endPipeline(turn, true);
  return isNewMove(turn, onOk) ? { move: leave(turn, state, { to: onOk }, 'pipeline') } : undefined;
}

function nextStep(turn: Turn): undefined {
  const { steps, refresh } = exchangeOf(turn);
  const [step, ...rest] = steps;
  if (refresh === 'due') updateExchange(turn, { refresh: 'done' });
  else if (step?.pipeline !== undefined && step.pipeline !== rest[0]?.pipeline) endPipeline(turn, true);
  else updateExchange(turn, { steps: rest, tries: 0, refresh: undefined });
}

function endPipeline(turn: Turn, ok: boolean): void {
  const { steps } = exchangeOf(turn);
  const rest = steps.filter(({ pipeline }) => pipeline !== steps[0]?.pipeline);
  updateExchange(turn, { steps: rest, tries: 0, refresh: undefined, pipelineFailed: !ok });
  updateConversation(turn, { pipelineOk: ok });
}
