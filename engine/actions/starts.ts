import type { DeferredAction, JobResult } from '../call/job.js';
import { brokeOff, describeEnding } from '../call/outcomes.js';
import type { CallStart, CallState } from '../call/state.js';
import type { JsonObject } from '../json.js';
import { planOf } from '../step.js';
import { failed } from '../tools/attempts.js';
import type { Setting } from '../tools/parameters.js';

/** A deferred flow is bounded by its action's deadline, which a retry renews, and not by a call's length. */
const NO_LIMIT_MS = 100 * 365 * 86_400_000;

/** The start of a deferred flow. Its `call` is the one that promised it, so templates see who called. */
export function actionStart(origin: CallStart, action: DeferredAction & { flow: string }, now: number): CallStart {
  return {
    ...origin,
    flow: action.flow,
    call: { ...origin.call, transport: 'none' },
    startedAt: now,
    slots: { ...action.slots, ...action.args },
    detectsMachine: false,
    maxDurationMs: NO_LIMIT_MS,
  };
}

/** The result of a deferred flow whose last step did not fail. */
export function flowResult({ outcome, explanation, slots, visit }: CallState): JobResult {
  if (outcome === null)
    return failed(`The flow was stopped in ${visit.state}: it ran out of time or steps.`, 'deadline');
  if (brokeOff(outcome)) return failed(`The flow ended as ${describeEnding({ outcome, explanation })}`, outcome);
  return { status: 'ok', value: { outcome, slots } };
}

/** Hours come with their zone, from the first that has any: the flow that asks, the flow that it calls, the root. */
export function settingOf(start: CallStart, args: JsonObject, now: number): Setting {
  const asking = planOf(start);
  const candidates = [asking, start.plan.flows[String(args.flow)], start.plan];
  const { hours, timezone } = candidates.find((plan) => plan?.hours) ?? asking;
  return { language: asking.language, hours, timezone, now };
}

/** What the flow's `phone` slots hold. */
export function numbersLeft(start: CallStart, slots: JsonObject): string[] {
  const phoneSlots = Object.entries(planOf(start).slots).filter(([, { shape }]) => shape?.type === 'phone');
  return phoneSlots.map(([name]) => slots[name]).filter((number) => typeof number === 'string');
}

/** The other party's number, else the first that they left. */
export function callerOf(start: CallStart, slots: JsonObject): string | null {
  const { direction, from, to } = start.call;
  return (direction === 'inbound' ? from : to) ?? numbersLeft(start, slots)[0] ?? null;
}
