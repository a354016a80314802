import type { CallState } from '../../engine/call/state.js';
import type { Interrupt } from '../../engine/plan/plan.js';
import { speakName } from '../../engine/wording/values.js';
import type { SimulatedCall } from '../call.js';
import { heardSentences } from '../faults/heard.js';
import type { Fault } from '../faults/injector.js';
import { STAND_INS } from '../faults/stand-ins.js';
import { replay } from '../faults/trial.js';
import { formatStep, type Step } from '../steps.js';
import type { SimulateOptions } from '../types.js';
import type { OptionReport } from './every-option.js';

/** Long enough to say any phrase while a tool runs. */
const SLOW_JOB_MS = 8_000;

/** Whether a stage lasts long enough for a caller to begin a word. */
const lasts = ({ stage }: CallState): boolean =>
  stage.speech.length > 0 || stage.talk !== undefined || stage.after === 'listen' || stage.after === 'wait';

/** A state, and within it the kind of question, since a read-back listens differently from its slot. */
function spotOf(state: CallState): string | undefined {
  const { visit, phase } = state;
  if (phase !== 'live' || !lasts(state)) return undefined;
  const { question } = visit;
  return [visit.state, question?.about, question && 'slot' in question ? question.slot : ''].join(' ');
}

/** Where a call has been, and the steps that led there. */
export interface Spot {
  id: string;
  state: CallState;
  steps: Step[];
  setup: SimulateOptions;
}

export function spotsOf(call: SimulatedCall, setup: SimulateOptions): Spot[] {
  const { taken, takenAt } = call.caller;
  return call.witness.stages.flatMap(({ state, at }) => {
    const id = spotOf(state);
    const steps = taken.filter((step, index) => step.kind !== 'hangup' && (takenAt[index] ?? Infinity) <= at);
    return id === undefined ? [] : [{ id, state, steps, setup }];
  });
}

/** The spots of a state that no sample call entered, found by starting a call there. No real tool is run on the way. */
export async function spotsStartingAt(setup: SimulateOptions, start: string): Promise<Spot[]> {
  const there = { ...setup, plan: { ...setup.plan, start }, world: STAND_INS };
  const { call } = await replay(there, { wire: 'browser', now: setup.now, steps: [], faults: [] });
  const broke = call.workflow.events.some(({ type, visit_id }) => type === 'error' && visit_id === `${start}#1`);
  return broke ? [] : spotsOf(call, there).filter(({ state }) => state.visit.state === start);
}

async function tryPhrase({ id, state, steps, setup }: Spot, { name }: Interrupt, text: string) {
  const faults: Fault[] =
    state.stage.after === 'wait' ? [{ kind: 'job_slow', nth: state.jobCount, ms: SLOW_JOB_MS }] : [];
  const say: Step = { kind: 'say', text, when: (now) => spotOf(now) === id };
  const scenario = { wire: 'browser' as const, now: setup.now, steps: [...steps, say], faults };
  const { call, violation } = await replay(setup, scenario);
  const { takenAt, doneAt } = call.caller;
  const since = takenAt[steps.length] ?? Infinity;
  const moves = call.workflow.events.flatMap((event) =>
    event.type === 'transition_committed' && event.at > since ? [event] : [],
  );
  const from = moves.findIndex(({ cause }) => cause === `interrupt:${name}`);
  const first = moves.findIndex(({ cause }) => cause.startsWith('interrupt:'));
  const waits =
    state.handling.length > 0 &&
    call.witness.stages.some((one) => one.at >= since && one.state.outranked.includes(name));
  const heard = heardSentences(call).filter(({ at }) => at >= (moves[from]?.at ?? since));
  const atMs = Math.max(0, since - (doneAt[steps.length - 1] ?? setup.now));
  return {
    steps: [...steps, { ...say, ...(Number.isFinite(atMs) && { atMs }) }].map(formatStep),
    path: moves.slice(Math.max(0, from)).map(({ to }) => to),
    spoken: heard.map((sentence) => sentence.text ?? '(tone)'),
    audio_sec: Math.round(heard.reduce((sum, { ms }) => sum + ms, 0) / 100) / 10,
    problem:
      (from < 0 || from > first) && !waits ? `The urgent words "${text}" are not heard here.` : violation?.message,
  };
}

/** Says each alias and example of each urgent interrupt at a spot, unless the call is already dealing with that one. */
export async function tryUrgentAt(spot: Spot): Promise<OptionReport[]> {
  const { visit, handling } = spot.state;
  const { interrupts, states } = spot.setup.plan;
  const due = interrupts.filter(
    ({ urgent, name }) => urgent && states[visit.state]?.interrupts.includes(name) && !handling.includes(name),
  );
  const reports: OptionReport[] = [];
  for (const interrupt of due) {
    const { name, aliases, examples } = interrupt;
    const tries = [];
    for (const text of [...(aliases.length > 0 ? aliases : [speakName(name)]), ...examples])
      tries.push(await tryPhrase(spot, interrupt, text));
    const shown = tries.find(({ problem }) => problem) ?? tries[0];
    if (!shown) continue;
    const { problem: _problem, ...sequel } = shown;
    const problems = [...new Set(tries.flatMap(({ problem }) => problem ?? []))];
    reports.push({ state: visit.state, option: name, key: null, ...sequel, problems, warnings: [] });
  }
  return reports;
}
