import { idempotencyKey, type JobResult, type ToolJob } from '../engine/call/job.js';
import type { CallStart } from '../engine/call/state.js';
import { maskText, openValues } from '../engine/sealed.js';
import { type Clock, failed } from '../engine/tools/attempts.js';
import type { BuiltInName, Effects, InputOf } from '../engine/tools/built-ins.js';
import { type Dialler, resultOf, runCallback } from '../engine/tools/callback.js';
import {
  NO_TIME_TO_RING,
  runWait,
  TRANSFER_MARGIN_MS,
  transferFailed,
  UNANSWERED_QUESTION,
} from '../engine/tools/effects.js';
import { checkDestination, type DialPolicy } from '../engine/tools/phone-number.js';
import type { Awaitable, Caller, SimulateOptions, Simulation, Timed, World } from './types.js';
import { simulationVault } from './vault.js';

/** How long a person takes to pick up, and a carrier to report a busy or bad number. */
const ANSWER_MS = 3_000;
const REFUSAL_MS = 500;

export interface EffectContext extends Pick<SimulateOptions, 'onUnanswered'> {
  job: ToolJob;
  now: number;
  start: CallStart;
  world: World;
  dialPolicy: DialPolicy;
  /** The numbers whose owners have asked, in this simulation, not to be called. */
  doNotCall: Set<string>;
  /** Where texts and callbacks are noted. */
  log: Pick<Simulation, 'texts' | 'callbacks'>;
  /** Simulates an outbound call that was answered. */
  call(start: CallStart, callee: Caller | 'machine'): Promise<Simulation>;
}

const destinationOf = (to: string, { dialPolicy }: EffectContext) =>
  checkDestination(dialPolicy, String(openValues(simulationVault, to)));

/** Runs work whose waits take no real time, and says how long they were. */
async function timed(now: number, work: (clock: Clock) => Promise<JobResult>): Promise<Timed<JobResult>> {
  let time = now;
  async function sleepUntil(at: number) {
    time = Math.max(time, at);
    return true;
  }
  const result = await work({ now: () => time, sleepUntil });
  return { ...result, tookMs: time - now };
}

function transfer({ to, ringForMs, acceptKey }: InputOf<'transfer'>, context: EffectContext): Timed<JobResult> {
  const { job, now, world } = context;
  const leftMs = job.deadlineAt - TRANSFER_MARGIN_MS - now;
  if (leftMs <= 0) return NO_TIME_TO_RING;
  const destination = destinationOf(to, context);
  if (!destination.allowed) return failed(destination.reason, 'refused');
  const callee = world.callee?.({ tool: 'transfer', to: destination.number, attempt: 1, now });
  if (callee === 'no_answer') return { ...transferFailed(callee), tookMs: Math.min(ringForMs, leftMs) };
  if (callee === 'busy' || callee === 'failed') return { ...transferFailed(callee), tookMs: REFUSAL_MS };
  const keys = Array.isArray(callee) ? callee.map((step) => (step.kind === 'press' ? step.keys : '')).join('') : '';
  const accepted = acceptKey === undefined || !callee || typeof callee === 'function' || keys.startsWith(acceptKey);
  return { ...(accepted ? { status: 'ok', value: null } : transferFailed('not_accepted')), tookMs: REFUSAL_MS };
}

function sms({ to, text }: InputOf<'sms'>, context: EffectContext): JobResult {
  const destination = destinationOf(to, context);
  if (!destination.allowed) return { ...failed(destination.reason, 'refused'), attempts: 1 };
  context.log.texts.push({ to: maskText(to), text: maskText(text.trim()), at: context.now });
  return { status: 'ok', value: { id: `text-${context.job.id}` }, attempts: 1 };
}

function diallerFor(to: string, context: EffectContext, clock: Clock): Dialler {
  const destination = destinationOf(to, context);
  return {
    ...clock,
    takeLine: async () => (destination.allowed && context.doNotCall.has(destination.number) ? 'do_not_call' : 'taken'),
    async dial(outbound, { attempt, ringForMs }) {
      const now = clock.now();
      if (!destination.allowed)
        return { outcome: 'failed', explanation: destination.reason, slots: {}, answeredBy: null };
      const callee = context.world.callee?.({ tool: 'callback', to: destination.number, attempt, now }) ?? 'no_answer';
      if (typeof callee === 'string' && callee !== 'machine') {
        await clock.sleepUntil(now + (callee === 'no_answer' ? ringForMs : REFUSAL_MS));
        context.onUnanswered?.({ attempt, outcome: callee, at: clock.now() });
        return { outcome: callee, slots: {}, answeredBy: null };
      }
      const answered = { ...outbound, startedAt: now + ANSWER_MS };
      const call = await context.call(answered, callee);
      context.log.callbacks.push(call);
      await clock.sleepUntil(call.state.now);
      return resultOf(call.state);
    },
  };
}

function callback(input: InputOf<'callback'>, context: EffectContext): Promise<Timed<JobResult>> {
  const { start, job, now } = context;
  const work = { start, id: idempotencyKey(start.call.id, job), input, deadlineAt: job.deadlineAt };
  return timed(now, (clock) => runCallback(work, diallerFor(input.to, context, clock)));
}

function askStaff({ title, details, choices }: InputOf<'ask_staff'>, context: EffectContext): Timed<JobResult> {
  const leftMs = context.job.deadlineAt - context.now;
  const { choice, note = null, tookMs = 0 } = context.world.staff?.({ title, details, choices }) ?? {};
  if (choice === undefined || tookMs >= leftMs) return { ...UNANSWERED_QUESTION, tookMs: leftMs };
  const chosen = choices.find((offered) => offered.toLowerCase() === choice.toLowerCase());
  if (chosen) return { status: 'ok', value: { choice: chosen, note }, tookMs };
  return failed(`Staff cannot answer "${choice}". The choices are ${choices.join(', ')}.`, 'bad_input');
}

export const SIMULATED_EFFECTS: Effects<BuiltInName, EffectContext, Awaitable<Timed<JobResult>>> = {
  transfer,
  sms,
  callback,
  wait: ({ until }, { job, now }) => timed(now, (clock) => runWait(until, job.deadlineAt, clock)),
  ask_staff: askStaff,
};
