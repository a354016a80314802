import type { Transport } from '../call/input.js';
import { stockEnding } from '../call/outcomes.js';
import { maskValues } from '../sealed.js';
import { endCall } from './ending.js';
import { follow } from './routes.js';
import type { Next, Transition } from './transition.js';

/** A person who answered hears silence meanwhile, so a slow verdict is taken to mean a person. */
const DETECTION_MS = 4000;
/** Longer than most voicemail greetings. */
const BEEP_MS = 45_000;

function waitSilently(transition: Transition, forMs: number): undefined {
  transition.state.phase = 'detecting';
  const listen = transition.listenFor({ kind: 'nothing' }, 'none');
  transition.setStage({ speech: [], bargeIn: false, listen, after: 'wait', deadlineAt: transition.state.now + forMs });
}

/** Starts the flow, once it is known, or no longer worth waiting to know, who is there. */
export function begin(transition: Transition): Next {
  const { plan, state } = transition;
  state.phase = 'live';
  state.detectsMachine = false;
  if (state.call.answeredBy !== 'machine') return { to: plan.start, cause: 'start' };
  return plan.onMachine === undefined
    ? endCall(transition, stockEnding('voicemail'), [])
    : { to: plan.onMachine, cause: 'on_machine' };
}

function beginOrWait(transition: Transition): Next {
  const { call, detectsMachine } = transition.state;
  if (detectsMachine && call.answeredBy === null) return waitSilently(transition, DETECTION_MS);
  if (detectsMachine && call.answeredBy === 'machine' && transition.plan.onMachine)
    return waitSilently(transition, BEEP_MS);
  return begin(transition);
}

export function attach(transition: Transition, transport: Transport): Next {
  const { state, here } = transition;
  const resumed = state.phase !== 'new';
  state.call = { ...state.call, transport };
  transition.emit({ type: 'line_attached', transport, resumed, slots: maskValues(state.slots) });
  if (!resumed) return beginOrWait(transition);
  if (state.phase === 'over') return undefined;
  transition.emit({ type: 'gap', reason: 'The line connected again.' });
  // Any other stage plays again from its start, but a caller is never greeted twice.
  const greeting = here?.kind === 'say' && here.bargeIn && transition.visit.id === `${transition.plan.start}#1`;
  return greeting && state.outcome === null ? follow(transition, here.next, 'reconnected') : undefined;
}

export function answeredBy(transition: Transition, by: 'human' | 'machine' | 'unknown'): Next {
  const { state } = transition;
  if (state.call.answeredBy !== null) return undefined;
  state.call = { ...state.call, answeredBy: by };
  transition.emit({ type: 'answered_by', by });
  const spokeTooSoon = state.phase === 'live' && by === 'machine' && state.lastHeardSeq === 0 && state.outcome === null;
  if (spokeTooSoon) state.detectsMachine = true;
  return state.phase === 'detecting' || spokeTooSoon ? beginOrWait(transition) : undefined;
}

export function beep(transition: Transition): Next {
  const { state } = transition;
  if (!state.detectsMachine || state.call.answeredBy === 'human') return undefined;
  state.call = { ...state.call, answeredBy: 'machine' };
  state.detectsMachine = false;
  return state.phase === 'detecting' ? begin(transition) : undefined;
}
