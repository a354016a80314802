import { MAX_ASKS, MAX_HOPS, MAX_UNATTENDED_VISITS } from '../limits.js';
import type { Expectation } from '../listening.js';
import { PHRASES } from '../phrases.js';
import type { PlanState, SayState } from '../plan.js';
import { enterTalk } from '../talk/course.js';
import { leaveHandler } from '../talk/handlers.js';
import { isBusy } from '../talk/inputs.js';
import { isTalking } from '../talk/plan.js';
import { talkQuestion } from '../talk/stages.js';
import { TemplateError } from '../templates/render.js';
import { type Asked, type AskingState, askAgain, isSensitive } from './asking.js';
import { chooseQuestion, enterChoose } from './choose.js';
import { collectQuestion, enterCollect } from './collect.js';
import { enterDo } from './do.js';
import { apologise, endCall } from './ending.js';
import { restoreForm } from './form.js';
import { REPEAT } from './interrupts.js';
import { sayHold } from './jobs.js';
import { endDetour, follow } from './routes.js';
import { type Move, newVisit, Turn } from './turn.js';
import { takeOutranked } from './urgent.js';
import { trackUrgent } from './urgent-handling.js';

export const isAsking = (state: PlanState | undefined): state is AskingState =>
  state?.kind === 'choose' || state?.kind === 'collect';

export function questionInForce(turn: Turn, state: AskingState): Asked {
  if (state.kind === 'choose') return chooseQuestion(turn, state);
  return isTalking(state) ? talkQuestion(turn, state) : collectQuestion(turn, state);
}

/** Enters state after state until one sets a stage. */
export function travel(turn: Turn, first: Move | undefined): undefined {
  let move = first ?? takeOutranked(turn);
  for (let hops = 0; move; hops++) {
    if (hops >= MAX_HOPS) return stuck(turn);
    move = (move.cause === REPEAT ? repeat(turn) : enter(turn, leaveDetour(turn, move))) ?? takeOutranked(turn);
  }
}

function stuck(turn: Turn): undefined {
  turn.emit({
    type: 'error',
    message: `The call went round in a loop through "${turn.visit.state}" without hearing from the caller.`,
  });
  return apologise(turn, 'error', PHRASES.trouble);
}

/** A detour lasts until it would ask a question beyond its first state, or would end a call in which it asked nothing. */
function leaveDetour(turn: Turn, move: Move): Move {
  const detour = turn.state.detours.at(-1);
  if (!detour || move.cause === 'resume' || move.cause.startsWith('interrupt:')) return move;
  const next = turn.stateNamed(move.to);
  if (isAsking(turn.here) && !detour.asked)
    turn.state.detours = turn.state.detours.with(-1, { ...detour, asked: true });
  const asked = detour.asked || isAsking(turn.here);
  const over = move.to === detour.back || isAsking(next) || (next?.kind === 'end' && !asked);
  return (over && endDetour(turn)) || move;
}

function enter(turn: Turn, move: Move): Move | undefined {
  const { to, cause, form } = move;
  const { state } = turn;
  const entered = turn.stateNamed(to);
  if (!entered) throw new Error(`There is no state "${to}".`);
  leaveHandler(turn);
  for (const slot of turn.visit.unconfirmed) turn.write(slot, null, 'clear');
  const from = turn.here ? turn.visit.id : null;
  const count = (Object.hasOwn(state.visits, to) ? (state.visits[to] ?? 0) : 0) + 1;
  state.visits = { ...state.visits, [to]: count };
  state.visit = newVisit(`${to}#${count}`, to);
  trackUrgent(turn, entered, move);
  turn.emit({ type: 'transition_committed', from_visit_id: from, to, kind: entered.kind, cause });

  const felt = entered.kind === 'do' || (entered.kind === 'say' && entered.say !== undefined);
  if (felt && turn.plan.needsCaller && ++state.unattendedVisits > MAX_UNATTENDED_VISITS) return stuck(turn);
  switch (entered.kind) {
    case 'say':
      return enterSay(turn, entered);
    case 'choose':
      return enterChoose(turn, entered);
    case 'collect':
      if (form) restoreForm(turn, form);
      return isTalking(entered)
        ? enterTalk(turn, entered, cause === 'resume')
        : enterCollect(turn, entered, cause === 'resume');
    case 'do':
      turn.skipping = false;
      return enterDo(turn, entered);
    case 'end':
      turn.state.outcome = entered.outcome;
      return isTalking(entered)
        ? enterTalk(turn, entered, false)
        : endCall(turn, entered.outcome, turn.speak(entered.say));
  }
}

function enterSay(turn: Turn, state: SayState): Move | undefined {
  const speech = turn.skipping && state.bargeIn ? [] : turn.speak(state.say);
  if (speech.length === 0) return follow(turn, state.next, 'next');
  const expect: Expectation = state.bargeIn ? expectationAhead(turn, state) : { kind: 'nothing' };
  return turn.setStage({
    speech,
    bargeIn: state.bargeIn,
    listen: turn.listenFor(expect),
    after: 'continue',
    ...(isSensitive(expect) && { sensitive: true }),
  });
}

/** Passes over this Say and those after it. True if that leads straight to a question, which is then in force. */
export function skipAhead(turn: Turn, state: SayState): boolean {
  turn.skipping = true;
  travel(turn, follow(turn, state.next, 'barge_in'));
  const reached = turn.skipping && turn.state.stage.after === 'listen';
  turn.skipping = false;
  return reached;
}

/** What a caller who cuts in would be answering, found by trying it on a copy. */
function expectationAhead(turn: Turn, state: SayState): Expectation {
  if (turn.rehearsal) return { kind: 'nothing' };
  const copy = new Turn(turn.plan, turn.state, true);
  try {
    return skipAhead(copy, state) ? copy.state.stage.listen.expect : { kind: 'nothing' };
  } catch (error) {
    // It will fail again, and be recorded, if the call really gets there.
    if (error instanceof TemplateError) return { kind: 'nothing' };
    throw error;
  }
}

function repeat(turn: Turn): Move | undefined {
  const { here } = turn;
  if (isTalking(here) && isBusy(turn)) return undefined;
  if (isAsking(here)) return askAgain(turn, here, questionInForce(turn, here), 'repeat');
  if (here?.kind !== 'say') return sayHold(turn);
  turn.emit({ type: 'reprompt', reason: 'repeat', attempt: 0 });
  return ++turn.visit.asks > MAX_ASKS ? follow(turn, here.next, 'next') : enterSay(turn, here);
}
