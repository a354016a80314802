import type { Input } from './call/input.js';
import { MAX_CALL_MS, MAX_INPUTS } from './call/limits.js';
import type { Cause } from './call/outcomes.js';
import type { CallStart, CallState } from './call/state.js';
import type { StepEvent } from './call/trace.js';
import { holdsTooMuch } from './held-size.js';
import { apply } from './machine/apply.js';
import { apologise } from './machine/ending.js';
import { follow } from './machine/routes.js';
import { type Move, newVisit, Transition } from './machine/transition.js';
import { travel } from './machine/travel.js';
import type { Plan } from './plan/plan.js';
import { upgradePlan } from './plan/upgrade.js';
import { maskText } from './sealed.js';

/** The plan that a call runs, in today's format: the root, or one that it embeds. */
export function planOf({ plan, flow }: Pick<CallStart, 'plan' | 'flow'>): Plan {
  const root = upgradePlan(plan);
  const chosen = flow === undefined ? root : root.flows[flow];
  if (!chosen) throw new Error(`The flow "${plan.name}" does not include "${flow}".`);
  return chosen;
}

export function initialState(start: CallStart): CallState {
  const plan = planOf(start);
  const given = (name: string) => (Object.hasOwn(start.slots, name) ? start.slots[name] : undefined);
  const slots = Object.entries(plan.slots).map(([name, { initial }]) => [name, given(name) ?? initial ?? null]);
  const listen = {
    language: plan.language,
    timezone: plan.timezone,
    expect: { kind: 'nothing' as const },
    interrupts: [],
  };
  return {
    call: { ...start.call, answeredBy: null },
    startedAt: start.startedAt,
    endsBy: start.startedAt + Math.min(start.maxDurationMs ?? MAX_CALL_MS, MAX_CALL_MS),
    config: start.config,
    content: start.content,
    phase: 'new',
    detectsMachine: start.detectsMachine ?? false,
    seq: 0,
    now: start.startedAt,
    visit: newVisit('', ''),
    stage: { id: 's0', visit: '', speech: [], bargeIn: false, listen, after: 'wait' },
    speaking: false,
    slots: Object.fromEntries(slots),
    results: {},
    errors: {},
    visits: {},
    detours: [],
    handling: [],
    outranked: [],
    giveUpsInARow: 0,
    errorsInARow: 0,
    unattendedVisits: 0,
    lastHeardSeq: 0,
    jobs: [],
    jobCount: 0,
    settled: [],
    outcome: null,
  };
}

/** The one function that decides where a call goes. It has no clock, randomness or I/O, and never throws. */
export function step(plan: Plan, before: CallState, input: Input): { state: CallState; events: StepEvent[] } {
  const transition = new Transition(plan, before);
  const { state } = transition;
  state.seq = input.seq;
  // Gateways' clocks differ a little, and the call's must never run backwards.
  state.now = Math.max(before.now, input.at);
  attempt(transition, () => apply(transition, input));

  const limit = limitReached(plan, state);
  // A job begun by this input is seen through first, so that the caller hears its result.
  const busy = state.jobCount > before.jobCount;
  if (limit && !busy && state.phase === 'live' && state.outcome === null)
    apologise(transition, limit, 'mustEnd', limit === 'time_limit' ? allowedLength(state) : undefined);

  const { id, speech, talk, after } = state.stage;
  if (id !== before.stage.id && state.phase !== 'over') {
    const stamp = { seq: state.seq, at: state.now, visit_id: state.visit.id };
    transition.events.push({
      type: 'stage_started',
      stage_id: id,
      speech,
      talker: talk !== undefined,
      after,
      ...stamp,
    });
  }
  return { state, events: transition.events };
}

function limitReached({ needsCaller }: Plan, state: CallState): Cause | undefined {
  if (state.seq >= MAX_INPUTS) return 'input_limit';
  if (needsCaller && state.now >= state.endsBy) return 'time_limit';
  return needsCaller && holdsTooMuch(state) ? 'size_limit' : undefined;
}

const allowedLength = ({ startedAt, endsBy }: CallState) =>
  `The limit is ${Math.round((endsBy - startedAt) / 600) / 100} minutes.`;

/** A failure takes `on_error` once. A second, with nothing from the caller between, ends the call politely. */
function attempt(transition: Transition, firstMove: () => Move | undefined): void {
  try {
    travel(transition, firstMove());
  } catch (error) {
    const { state, plan, here } = transition;
    const place = here ? `${here.place.file}:${here.place.line}: ` : '';
    const message = maskText(place + (error instanceof Error ? error.message : String(error)));
    transition.emit({ type: 'error', message });
    transition.skipping = false;
    const { onError } = plan;
    if (state.phase === 'over') return;
    if (onError && state.outcome === null && ++state.errorsInARow === 1)
      attempt(transition, () => follow(transition, onError, 'on_error'));
    else apologise(transition, 'flow_error', state.outcome === null ? 'trouble' : undefined, message);
  }
}
