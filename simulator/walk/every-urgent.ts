import type { CallState } from '../../engine/call/state.js';
import type { Interrupt } from '../../engine/plan/plan.js';
import { speakName } from '../../engine/wording/values.js';
import type { SimulatedCall } from '../call.js';
import type { Fault } from '../faults/injector.js';
import { STAND_INS } from '../faults/stand-ins.js';
import type { Step } from '../steps.js';
import type { SimulateOptions } from '../types.js';
import { type OptionReport, outcomeOf, reportOf, runSteps } from './outcome.js';

/** Long enough to say any phrase while a tool runs. */
const SLOW_JOB_MS = 8_000;

/** Whether a stage lasts long enough for a caller to begin a word. */
const lasts = ({ stage }: CallState): boolean =>
  stage.speech.length > 0 || stage.talk !== undefined || stage.after === 'listen' || stage.after === 'wait';

/** A state, and within it the kind of question, since a read-back listens differently from its slot. */
function positionOf(state: CallState): string | undefined {
  const { visit, phase } = state;
  if (phase !== 'live' || !lasts(state)) return undefined;
  const { question } = visit;
  return [visit.state, question?.about, question && 'slot' in question ? question.slot : ''].join(' ');
}

/** Where a call has been, and the steps that led there. */
export interface Position {
  id: string;
  state: CallState;
  steps: Step[];
  setup: SimulateOptions;
}

export function positionsOf(call: SimulatedCall, setup: SimulateOptions): Position[] {
  const { taken, takenAt } = call.caller;
  return call.observed.stages.flatMap(({ state, at }) => {
    const id = positionOf(state);
    const steps = taken.filter((step, index) => step.kind !== 'hangup' && (takenAt[index] ?? Infinity) <= at);
    return id === undefined ? [] : [{ id, state, steps, setup }];
  });
}

/** The positions of a state that no sample call entered, found by starting a call there. No real tool is run on the way. */
export async function positionsStartingAt(setup: SimulateOptions, start: string): Promise<Position[]> {
  const there = { ...setup, plan: { ...setup.plan, start }, world: STAND_INS };
  const { call } = await runSteps(there, []);
  const broke = call.workflow.events.some(({ type, visit_id }) => type === 'error' && visit_id === `${start}#1`);
  return broke ? [] : positionsOf(call, there).filter(({ state }) => state.visit.state === start);
}

async function tryPhrase({ id, state, steps, setup }: Position, { name }: Interrupt, text: string) {
  const faults: Fault[] =
    state.stage.after === 'wait' ? [{ kind: 'job_slow', nth: state.jobCount, ms: SLOW_JOB_MS }] : [];
  const say: Step = { kind: 'say', text, when: (now) => positionOf(now) === id };
  const trial = await runSteps(setup, [...steps, say], 'browser', faults);
  const { call } = trial;
  const { takenAt, doneAt } = call.caller;
  const since = takenAt[steps.length] ?? Infinity;
  const moves = call.workflow.events.flatMap((event) =>
    event.type === 'transition_committed' && event.at > since ? [event] : [],
  );
  const from = moves.findIndex(({ cause }) => cause === `interrupt:${name}`);
  const first = moves.findIndex(({ cause }) => cause.startsWith('interrupt:'));
  const waits =
    state.handling.length > 0 &&
    call.observed.stages.some((one) => one.at >= since && one.state.outranked.includes(name));
  const outcome = outcomeOf(trial, moves[from]?.at ?? since);
  const atMs = Math.max(0, since - (doneAt[steps.length - 1] ?? setup.now));
  const taken = [...steps, { ...say, ...(Number.isFinite(atMs) && { atMs }) }];
  const path = moves.slice(Math.max(0, from)).map(({ to }) => to);
  const unheard = (from < 0 || from > first) && !waits;
  const problems = unheard ? [`The urgent words "${text}" are not heard here.`] : outcome.broken;
  return { ...reportOf(state.visit.state, name, taken, [outcome]), path, problems, warnings: [] };
}

/** Says each alias and example of each urgent interrupt at a position, unless the call is already dealing with that one. */
export async function tryUrgentAt(position: Position): Promise<OptionReport[]> {
  const { visit, handling } = position.state;
  const { interrupts, states } = position.setup.plan;
  const due = interrupts.filter(
    ({ urgent, name }) => urgent && states[visit.state]?.interrupts.includes(name) && !handling.includes(name),
  );
  const reports: OptionReport[] = [];
  for (const interrupt of due) {
    const { name, aliases, examples } = interrupt;
    const tries = [];
    for (const text of [...(aliases.length > 0 ? aliases : [speakName(name)]), ...examples])
      tries.push(await tryPhrase(position, interrupt, text));
    const shown = tries.find(({ problems }) => problems.length > 0) ?? tries[0];
    if (shown) reports.push({ ...shown, problems: [...new Set(tries.flatMap(({ problems }) => problems))] });
  }
  return reports;
}
