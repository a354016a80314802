import { missingValue } from '../analysis/missing-values.js';
import type { Offered } from '../call/input.js';
import { stockEnding } from '../call/outcomes.js';
import type { CallState } from '../call/state.js';
import type { Plan } from '../plan/plan.js';
import { builtIn } from '../wording/speakable.js';
import { endCall } from './ending.js';
import { takeEvent } from './kinds/talk/talk.js';
import type { Next, Transition } from './transition.js';

const MAX_WAITING_EVENTS = 10;
const NAMES_LISTED = 12;

/** What an operator may ask of a live call. */
export type Command = Extract<Offered, { type: 'command' }>['command'];

type RedirectRefused = 'not_connected' | 'unknown_state' | 'missing_value';

export interface CommandRefusal {
  code: 'bad_command' | 'call_over' | RedirectRefused | 'unknown_event' | 'too_many_events';
  message: string;
}

const refuse = (code: CommandRefusal['code'], message: string): CommandRefusal => ({ code, message });

const listed = (names: string[]): string =>
  `It has ${names.slice(0, NAMES_LISTED).join(', ') || 'none'}${names.length > NAMES_LISTED ? ' and more' : ''}.`;

function refusalOfRedirect(plan: Plan, state: CallState, to: string): CommandRefusal | undefined {
  if (!Object.hasOwn(plan.states, to))
    return refuse('unknown_state', `The flow "${plan.name}" has no state "${to}". ${listed(Object.keys(plan.states))}`);
  if (state.phase !== 'live')
    return refuse('not_connected', 'The call is still being connected. Redirect it once it has begun.');
  const missing = missingValue(plan, state, to);
  if (!missing) return undefined;
  const reader = missing.state === to ? `"${to}" reads` : `"${to}" leads to "${missing.state}", which reads`;
  return refuse('missing_value', `The state ${reader} ${missing.name}, and this call has no such value.`);
}

function refusalOfEvent(plan: Plan, state: CallState, name: string): CommandRefusal | undefined {
  const events = (plan.handlers ?? []).map(({ event }) => event);
  if (!events.includes(name))
    return refuse('unknown_event', `The flow "${plan.name}" has no handler for "${name}". ${listed(events)}`);
  if ((state.conversation?.events.length ?? 0) < MAX_WAITING_EVENTS) return undefined;
  return refuse('too_many_events', `${MAX_WAITING_EVENTS} events are waiting for their handlers. Send it later.`);
}

/** Why a command would do nothing, or do harm, in this state. */
export function refusalOf(plan: Plan, state: CallState, command: Command): CommandRefusal | undefined {
  if (state.phase === 'over') return refuse('call_over', 'That call has ended.');
  if (state.outcome !== null) return refuse('call_over', 'That call is already saying goodbye.');
  if (command.action === 'redirect') return refusalOfRedirect(plan, state, command.to);
  return command.action === 'event' ? refusalOfEvent(plan, state, command.name) : undefined;
}

/** The trace has an `operator_command` only for one that took effect. */
export function obey(transition: Transition, command: Command): Next {
  const { action } = command;
  const refusal = refusalOf(transition.plan, transition.state, command);
  if (refusal) return transition.warn(`${action}_refused`, refusal.message);
  transition.emit({ type: 'operator_command', to: null, ...command });
  if (action === 'event') return takeEvent(transition, command.name);
  if (action === 'end')
    return endCall(transition, stockEnding('ended_by_operator'), [builtIn('mustEnd'), builtIn('goodbye')]);
  transition.state.detours = [];
  return { to: command.to, cause: 'operator' };
}
