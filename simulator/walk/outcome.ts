import { heardSentences } from '../call.js';
import type { Fault } from '../faults/injector.js';
import { replay, type Trial } from '../faults/trial.js';
import { formatStep, type Step } from '../steps.js';
import type { SimulateOptions } from '../types.js';
import type { WireKind } from '../wires.js';

export type OptionReport = ReturnType<typeof reportOf>;
export type Outcome = ReturnType<typeof outcomeOf>;

export const runSteps = (setup: SimulateOptions, steps: Step[], wire: WireKind = 'browser', faults: Fault[] = []) =>
  replay(setup, { wire, now: setup.now, steps, faults });

/** What came of a call from a moment on. */
export function outcomeOf({ call, violation }: Trial, since: number) {
  const heard = heardSentences(call).filter(({ at }) => at >= since);
  const events = call.workflow.events.filter(({ at }) => at >= since);
  const { state } = call.workflow.half;
  const templateFailures = events.flatMap((event) =>
    event.type === 'error' || (event.type === 'warning' && event.code === 'template_failed') ? event.message : [],
  );
  return {
    call,
    events,
    path: events.flatMap((event) => (event.type === 'transition_committed' ? event.to : [])),
    spoken: heard.map(({ text }) => text ?? '(tone)'),
    audioMs: heard.reduce((sum, { ms }) => sum + ms, 0),
    /** Where the caller was next asked something, if they were. */
    asked: state.stage.after === 'listen' ? state : undefined,
    broken: violation ? [violation.message] : [],
    templateFailures,
  };
}

export async function outcomeOfLastStep(setup: SimulateOptions, steps: Step[], wire?: WireKind): Promise<Outcome> {
  const trial = await runSteps(setup, steps, wire);
  return outcomeOf(trial, trial.call.caller.takenAt[steps.length - 1] ?? (steps.length === 0 ? setup.now : Infinity));
}

/** `steps` take the option, from the start of a call. */
export function reportOf(state: string, option: string, steps: Step[], outcomes: Outcome[]) {
  return {
    state,
    option,
    key: null as string | null,
    steps: steps.map(formatStep),
    /** The states that follow, up to the next question or the end, and what the far end was played meanwhile. */
    path: outcomes.flatMap(({ path }) => path),
    spoken: outcomes.flatMap(({ spoken }) => spoken),
    audio_sec: Math.round(outcomes.reduce((sum, { audioMs }) => sum + audioMs, 0) / 100) / 10,
    problems: outcomes.flatMap(({ templateFailures, broken }) => [...templateFailures, ...broken]),
    warnings: outcomes
      .flatMap(({ events }) => events)
      .flatMap((event) => (event.type === 'tool_result' && event.error ? `${event.tool}: ${event.error}` : [])),
  };
}
