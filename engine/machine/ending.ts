import type { Hangup } from '../input.js';
import { PHRASES } from '../phrases.js';
import type { Sentence } from '../stage.js';
import { reportWaitingEvents } from '../talk/handlers.js';
import { sentencesOf, type Turn } from './turn.js';

/** A call that was stopped from outside its flow cannot be opened again. */
const FINAL_OUTCOMES = ['limit_reached', 'ended_by_operator'];

/** Fixes the outcome and says the last words, during which only an urgent interrupt keeps the line from hanging up. */
export function endCall(
  turn: Turn,
  outcome: string,
  speech: Sentence[],
  after: 'hang_up' | 'leave' = 'hang_up',
): undefined {
  turn.state.outcome ??= outcome;
  turn.visit.awaitedJob = undefined;
  const final = after === 'leave' || FINAL_OUTCOMES.includes(outcome) || turn.state.call.answeredBy === 'machine';
  turn.setStage({
    speech,
    bargeIn: false,
    listen: turn.listenFor({ kind: 'nothing' }, final ? 'none' : 'urgent'),
    after,
  });
  if (!turn.plan.needsCaller && turn.state.call.transport === 'none') lineGone(turn, { type: 'hangup', by: 'riff' });
}

export function apologise(turn: Turn, outcome: string, reason: string): undefined {
  return endCall(turn, outcome, sentencesOf(reason, PHRASES.callAgain, PHRASES.goodbye));
}

/** A transfer was answered just as the call moved on. The caller is with a person now, and must not be cut off. */
export function leaveBridged(turn: Turn): undefined {
  const { state } = turn;
  if (state.phase === 'over') return;
  if (state.stage.after === 'hang_up') state.stage = { ...state.stage, after: 'leave' };
  else endCall(turn, 'transferred', [], 'leave');
}

export function lineGone(turn: Turn, { by, outcome }: Hangup): undefined {
  if (turn.state.phase === 'over') return;
  turn.state.phase = 'over';
  turn.state.outcome ??= outcome ?? 'caller_hung_up';
  turn.visit.awaitedJob = undefined;
  turn.emit({ type: 'call_ended', outcome: turn.state.outcome, by });
  reportWaitingEvents(turn);
}
