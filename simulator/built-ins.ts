import { orderSetting } from '../engine/actions/starts.js';
import { idempotencyKey, type Job, type JobResult } from '../engine/call/job.js';
import type { CallStart } from '../engine/call/state.js';
import { maskText, openValues, type Vault } from '../engine/sealed.js';
import { parseDuration } from '../engine/time/duration.js';
import { type Clock, failed } from '../engine/tools/attempts.js';
import { type Dialled, runCallback } from '../engine/tools/callback.js';
import { runWait } from '../engine/tools/effects.js';
import { type Order, readOrder } from '../engine/tools/orders.js';
import type { Callee, Caller, Simulation, Timed, World } from './types.js';

export type ToolJob = Extract<Job, { kind: 'tool' }>;

/** How long a person takes to pick up, and a carrier to report a busy or bad number. */
const ANSWER_MS = 3_000;
const REFUSAL_MS = 500;
const TRANSFER_RING_MS = 30_000;

export interface Office {
  start: CallStart;
  world: World;
  vault: Vault;
  /** Where texts and callbacks are noted. */
  log: Pick<Simulation, 'texts' | 'callbacks'>;
  /** Simulates an outbound call that was answered. */
  call(start: CallStart, caller: Caller, answeredBy: 'human' | 'machine'): Promise<Simulation>;
}

const isMachine = (callee: Callee): callee is { machine: true } => typeof callee === 'object' && 'machine' in callee;

export function sendText({ log }: Office, { args: { to, text }, id }: ToolJob, now: number): JobResult {
  if (typeof to !== 'string' || !to) return { status: 'failed', message: 'sms has no number in "to".' };
  const words = String(text ?? '').trim();
  if (!words) return { status: 'failed', message: 'sms has no words in "text".' };
  log.texts.push({ to: maskText(to), text: maskText(words), at: now });
  return { status: 'ok', value: { id: `text-${id}` }, attempts: 1 };
}

export function transfer({ world, vault }: Office, job: ToolJob, now: number): Timed<JobResult> {
  const { to, ring_for: ringFor, accept_key: acceptKey = null } = job.args;
  if (typeof to !== 'string' || !to) return { status: 'failed', message: 'transfer has no number in "to".' };
  const callee = world.callee?.({ tool: 'transfer', to: String(openValues(vault, to)), attempt: 1, now });
  if (callee === 'no_answer') {
    const ringMs = parseDuration(String(ringFor)) ?? TRANSFER_RING_MS;
    return { ...failed('Nobody answered.', callee), tookMs: Math.min(ringMs, job.deadlineAt - now - REFUSAL_MS) };
  }
  if (typeof callee === 'string') return { ...failed(`The number was ${callee}.`, callee), tookMs: REFUSAL_MS };
  const keys = Array.isArray(callee) ? callee.map((step) => (step.kind === 'press' ? step.keys : '')).join('') : '';
  const accepted = acceptKey === null || !callee || typeof callee === 'function' || keys.startsWith(String(acceptKey));
  const result: JobResult = accepted
    ? { status: 'ok', value: null }
    : failed('The call was not accepted.', 'not_accepted');
  return { ...result, tookMs: REFUSAL_MS };
}

/** `callback`, `wait` and `ask_staff`, by the rules that their workflows follow. */
export async function runOrder(
  office: Office,
  tool: Order['tool'],
  job: ToolJob,
  now: number,
): Promise<Timed<JobResult>> {
  const { start, world } = office;
  const order = readOrder(tool, job.args, orderSetting(start, job.args, now));
  if ('status' in order) return order;
  if (order.tool === 'ask_staff') {
    const { tool: _tool, ...question } = order;
    const { choice, note = null, tookMs = 0 } = world.staff?.(question) ?? { tookMs: Infinity };
    if (choice !== undefined && now + tookMs < job.deadlineAt) {
      const chosen = order.choices.find((offered) => offered.toLowerCase() === choice.toLowerCase());
      if (chosen) return { status: 'ok', value: { choice: chosen, note }, tookMs };
      return failed(`Staff cannot answer "${choice}". The choices are ${order.choices.join(', ')}.`, 'bad_input');
    }
    return { ...failed('Nobody answered before the deadline.', 'deadline'), tookMs: job.deadlineAt - now };
  }

  let time = now;
  const clock: Clock = {
    now: () => time,
    async sleepUntil(at) {
      time = Math.max(time, at);
      return true;
    },
  };
  async function dial(
    outbound: CallStart,
    { attempt, ringForMs }: { attempt: number; ringForMs: number },
  ): Promise<Dialled> {
    const to = String(openValues(office.vault, outbound.call.to));
    const callee = world.callee?.({ tool: 'callback', to, attempt, now: time }) ?? 'no_answer';
    if (typeof callee === 'string') {
      time += callee === 'no_answer' ? ringForMs : REFUSAL_MS;
      return { outcome: callee, slots: {}, answeredBy: null };
    }
    const answered = { ...outbound, startedAt: time + ANSWER_MS };
    const call = await (isMachine(callee)
      ? office.call(answered, [], 'machine')
      : office.call(answered, callee, 'human'));
    office.log.callbacks.push(call);
    time = call.state.now;
    const { outcome, explanation, slots } = call.state;
    return { outcome: outcome ?? 'failed', explanation, slots, answeredBy: call.state.call.answeredBy };
  }
  const { deadlineAt } = job;
  const result = await (order.tool === 'wait'
    ? runWait(order.until, deadlineAt, clock)
    : runCallback({ start, id: idempotencyKey(start.call.id, job), order, deadlineAt }, { ...clock, dial }));
  return { ...result, tookMs: time - now };
}
