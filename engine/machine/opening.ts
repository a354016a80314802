import type { Transport } from '../input.js';
import { maskValues } from '../sealed.js';
import { endCall } from './ending.js';
import { follow } from './routes.js';
import type { Move, Turn } from './turn.js';

/** A person who answered hears silence meanwhile, so a slow verdict is taken to mean a person. */
const DETECTION_MS = 4000;
/** Longer than most voicemail greetings. */
const BEEP_MS = 45_000;

function waitSilently(turn: Turn, forMs: number): undefined {
  turn.state.phase = 'detecting';
  const listen = turn.listenFor({ kind: 'nothing' }, 'none');
  turn.setStage({ speech: [], bargeIn: false, listen, after: 'wait', deadlineAt: turn.state.now + forMs });
}

/** Starts the flow, once it is known, or no longer worth waiting to know, who is there. */
export function begin(turn: Turn): Move | undefined {
  const { plan, state } = turn;
  state.phase = 'live';
  state.detectsMachine = false;
  if (state.call.answeredBy !== 'machine') return { to: plan.start, cause: 'start' };
  return plan.onMachine === undefined ? endCall(turn, 'voicemail', []) : { to: plan.onMachine, cause: 'on_machine' };
}

function beginOrWait(turn: Turn): Move | undefined {
  const { call, detectsMachine } = turn.state;
  if (detectsMachine && call.answeredBy === null) return waitSilently(turn, DETECTION_MS);
  if (detectsMachine && call.answeredBy === 'machine' && turn.plan.onMachine) return waitSilently(turn, BEEP_MS);
  return begin(turn);
}

export function attach(turn: Turn, transport: Transport): Move | undefined {
  const { state, here } = turn;
  const resumed = state.phase !== 'new';
  state.call = { ...state.call, transport };
  turn.emit({ type: 'line_attached', transport, resumed, slots: maskValues(state.slots) });
  if (!resumed) return beginOrWait(turn);
  if (state.phase === 'over') return undefined;
  turn.emit({ type: 'gap', reason: 'The line connected again.' });
  // Any other stage plays again from its start, but a caller is never greeted twice.
  const greeting = here?.kind === 'say' && here.bargeIn && turn.visit.id === `${turn.plan.start}#1`;
  return greeting && state.outcome === null ? follow(turn, here.next, 'reconnected') : undefined;
}

export function answeredBy(turn: Turn, by: 'human' | 'machine' | 'unknown'): Move | undefined {
  const { state } = turn;
  if (state.call.answeredBy !== null) return undefined;
  state.call = { ...state.call, answeredBy: by };
  turn.emit({ type: 'answered_by', by });
  const spokeTooSoon = state.phase === 'live' && by === 'machine' && state.lastHeardSeq === 0 && state.outcome === null;
  if (spokeTooSoon) state.detectsMachine = true;
  return state.phase === 'detecting' || spokeTooSoon ? beginOrWait(turn) : undefined;
}

export function beep(turn: Turn): Move | undefined {
  const { state } = turn;
  if (!state.detectsMachine || state.call.answeredBy === 'human') return undefined;
  state.call = { ...state.call, answeredBy: 'machine' };
  state.detectsMachine = false;
  return state.phase === 'detecting' ? begin(turn) : undefined;
}
