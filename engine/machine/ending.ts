import type { Hangup } from '../call/input.js';
import { type Cause, type Ending, endingBy, stockEnding } from '../call/outcomes.js';
import { maskText } from '../sealed.js';
import { builtIn, type Speakable } from '../wording/speakable.js';
import type { FixedName } from '../wording/speaking.js';
import type { Transition } from './transition.js';

/** A call that was stopped from outside its flow cannot be opened again. */
const FINAL_OUTCOMES = ['limit_reached', 'ended_by_operator'];

/** Fixes the outcome and says the last words, during which only an urgent interrupt keeps the line from hanging up. */
export function endCall(
  transition: Transition,
  ending: string | Ending,
  speech: Speakable[],
  after: 'hang_up' | 'leave' = 'hang_up',
): undefined {
  const { outcome, explanation } = typeof ending === 'string' ? { outcome: ending } : ending;
  if (transition.state.outcome === null) Object.assign(transition.state, { outcome, explanation });
  transition.visit.awaitedJob = undefined;
  const final = after === 'leave' || FINAL_OUTCOMES.includes(outcome) || transition.state.call.answeredBy === 'machine';
  const listen = transition.listenFor({ kind: 'nothing' }, final ? 'none' : 'urgent');
  transition.setStage({ speech, bargeIn: false, listen, after });
  if (!transition.plan.needsCaller && transition.state.call.transport === 'none')
    lineGone(transition, { type: 'hangup', by: 'riff' });
}

export function apologise(transition: Transition, cause: Cause, reason?: FixedName, detail?: string): undefined {
  const ending = endingBy(cause, transition.visit.state, detail && maskText(detail));
  return endCall(transition, ending, [...(reason ? [builtIn(reason)] : []), builtIn('callAgain'), builtIn('goodbye')]);
}

/** The outcome stands, since a booking has been made. So the caller is not asked to call again, and staff are told. */
export function endUnspoken(transition: Transition, outcome: string, error: string): undefined {
  const { state } = transition;
  state.unspoken = true;
  state.explanation = `The caller did not hear the last words, because their template failed: ${error}`;
  return endCall(transition, outcome, [builtIn('trouble'), builtIn('goodbye')]);
}

/** A transfer was answered just as the call moved on. The caller is with a person now, and must not be cut off. */
export function leaveBridged(transition: Transition): undefined {
  const { state } = transition;
  if (state.phase === 'over') return;
  if (state.stage.after === 'hang_up') state.stage = { ...state.stage, after: 'leave' };
  else endCall(transition, 'transferred', [], 'leave');
}

export function lineGone(transition: Transition, { by, outcome = 'caller_hung_up' }: Hangup): undefined {
  const { state } = transition;
  if (state.phase === 'over') return;
  state.phase = 'over';
  if (state.outcome === null)
    Object.assign(state, outcome === 'failed' ? endingBy('not_connected', '') : stockEnding(outcome));
  transition.visit.awaitedJob = undefined;
  const { explanation } = state;
  transition.emit({ type: 'call_ended', outcome: state.outcome ?? outcome, by, ...(explanation && { explanation }) });
}
