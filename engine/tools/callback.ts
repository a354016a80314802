import type { Job, JobResult } from '../call/job.js';
import { brokeOff, describeEnding, type Ending } from '../call/outcomes.js';
import type { CallStart, CallState } from '../call/state.js';
import { isJsonObject, type JsonObject } from '../json.js';
import { nextOpen } from '../time/local-time.js';
import { type Clock, notStarted, TOO_LATE } from './attempts.js';
import type { InputOf } from './built-ins.js';

/** What a `call` workflow returns. */
export interface CallResult extends Ending {
  slots: JsonObject;
  answeredBy: CallState['call']['answeredBy'];
}

export const resultOf = ({ outcome, explanation, slots, call }: CallState): CallResult => ({
  outcome: outcome ?? 'failed',
  explanation,
  slots,
  answeredBy: call.answeredBy,
});

export interface Dialler extends Clock {
  /** Waits a while for one of the lines that callbacks share. Absent: there is always one. */
  takeLine?(callId: string): Promise<'taken' | 'none_free' | 'do_not_call'>;
  releaseLine?(callId: string): Promise<void>;
  /** Resolves when the call is over. */
  dial(start: CallStart, call: { attempt: number; ringForMs: number }): Promise<CallResult>;
  waiting?(why: 'outside_hours' | 'retry', until: number): Promise<void>;
}

export interface Callback {
  /** The call or flow that asks for it. */
  start: CallStart;
  /** Each call's id is this and the attempt's number. */
  id: string;
  input: InputOf<'callback'>;
  deadlineAt: number;
}

/** A call that ends with this outcome puts the other party on the do-not-call list. */
export const DO_NOT_CALL = 'do_not_call';

const OUTSIDE_HOURS = notStarted(
  'The allowed hours do not begin before the deadline. Give the callback a longer "deadline".',
  'outside_hours',
);
const CALLED_OFF = notStarted('It was called off before anyone was dialled.', 'cancelled');

function outboundStart({ start, input }: Callback, id: string, now: number): CallStart {
  const { engine, plan, config, content } = start;
  const call = { id, from: null, to: input.to, direction: 'outbound', transport: 'none' } as const;
  return {
    engine,
    plan,
    config,
    content,
    flow: input.flow,
    call,
    startedAt: now,
    slots: input.inputs,
    detectsMachine: true,
  };
}

/** Voicemail is no answer, unless the flow has `on_machine` and so has left its message. */
function judge({ outcome, explanation, slots, answeredBy }: CallResult, leavesMessage: boolean) {
  if (answeredBy === 'machine' && !leavesMessage) return { outcome: 'no_answer', slots, again: true };
  const unanswered = outcome === 'no_answer' || outcome === 'busy' || (outcome === 'failed' && answeredBy === null);
  return { outcome, ...(explanation && brokeOff(outcome) && { explanation }), slots, again: unanswered };
}

/** Dials until someone answers, within the allowed hours and never at or after the deadline. */
export async function runCallback(callback: Callback, dialler: Dialler): Promise<JobResult> {
  const { input, deadlineAt } = callback;
  const opensAt = (at: number) => (input.hours ? (nextOpen(input.hours, input.timezone, at) ?? deadlineAt) : at);
  const leavesMessage = callback.start.plan.flows[input.flow]?.onMachine !== undefined;
  let last: JobResult | undefined;
  let attempts = 0;
  let notBefore = 0;

  while (attempts < input.attempts) {
    const earliest = Math.max(dialler.now(), notBefore);
    const at = opensAt(earliest);
    if (at >= deadlineAt) return last ?? (earliest >= deadlineAt ? TOO_LATE : OUTSIDE_HOURS);
    if (at > dialler.now()) await dialler.waiting?.(at > earliest ? 'outside_hours' : 'retry', at);
    if (!(await dialler.sleepUntil(at))) return last ?? CALLED_OFF;
    notBefore = 0;

    const id = `${callback.id}-${attempts + 1}`;
    const line = (await dialler.takeLine?.(id)) ?? 'taken';
    if (line === DO_NOT_CALL)
      return { status: 'ok', value: { outcome: 'failed', slots: {}, reason: DO_NOT_CALL }, attempts };
    try {
      // A line that was granted just as the wait ran out is freed too.
      if (line === 'none_free') continue;
      // Waiting for a line, or for a worker, may have used up the hours or the deadline.
      const now = dialler.now();
      if (now >= deadlineAt || opensAt(now) !== now || !(await dialler.sleepUntil(now))) continue;
      attempts++;
      const dialled = await dialler.dial(outboundStart(callback, id, now), {
        attempt: attempts,
        ringForMs: input.ringForMs,
      });
      const { again, ...value } = judge(dialled, leavesMessage);
      const reason = dialled.answeredBy === 'machine' ? 'voicemail' : null;
      last = { status: 'ok', value: { ...value, reason }, attempts };
      if (!again) break;
      notBefore = dialler.now() + input.retryAfterMs;
    } finally {
      await dialler.releaseLine?.(id);
    }
  }
  return last ?? TOO_LATE;
}

/** Why a step did not do its work, or undefined if it did. A callback that reached nobody is such a step. */
export function stepFailure(job: Job, result: JobResult): Exclude<JobResult, { status: 'ok' }> | undefined {
  if (result.status !== 'ok') return result;
  if (job.kind !== 'tool' || job.tool !== 'callback' || !isJsonObject(result.value)) return undefined;
  const code = String(result.value.reason ?? result.value.outcome);
  if (code === DO_NOT_CALL && result.value.outcome === 'failed') {
    return { status: 'failed', code, message: 'The number is on the do-not-call list.' };
  }
  if (!['no_answer', 'busy', 'voicemail'].includes(code) && !brokeOff(code)) return undefined;
  const explanation = typeof result.value.explanation === 'string' ? result.value.explanation : undefined;
  const ending = describeEnding({ outcome: code, explanation });
  return { status: 'failed', code, message: `The callback did not get through: its last call ended as ${ending}` };
}
