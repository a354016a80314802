import { MAX_ASKS, MAX_HOPS, MAX_UNATTENDED_VISITS } from '../call/limits.js';
import type { Expectation } from '../call/listening.js';
import type { PlanState, SayState } from '../plan/plan.js';
import { isTalking } from '../plan/talk.js';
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
import { enterTalk } from './talk/course.js';
import { leaveHandler } from './talk/handlers.js';
import { isBusy } from './talk/inputs.js';
import { talkQuestion } from './talk/stages.js';
import { type Move, newVisit, Transition } from './transition.js';
import { takeOutranked } from './urgent.js';
import { trackUrgent } from './urgent-handling.js';

export const isAsking = (state: PlanState | undefined): state is AskingState =>
  state?.kind === 'choose' || state?.kind === 'collect';

export function questionInForce(transition: Transition, state: AskingState): Asked {
  if (state.kind === 'choose') return chooseQuestion(transition, state);
  return isTalking(state) ? talkQuestion(transition, state) : collectQuestion(transition, state);
}

/** Enters state after state until one sets a stage. */
export function travel(transition: Transition, first: Move | undefined): undefined {
  let move = first ?? takeOutranked(transition);
  for (let hops = 0; move; hops++) {
    if (hops >= MAX_HOPS) return stuck(transition);
    move =
      (move.cause === REPEAT ? repeat(transition) : enter(transition, leaveDetour(transition, move))) ??
      takeOutranked(transition);
  }
}

function stuck(transition: Transition): undefined {
  transition.emit({
    type: 'error',
    message: `The call went round in a loop through "${transition.visit.state}" without hearing from the caller.`,
  });
  return apologise(transition, 'loop', 'trouble');
}

/** A detour lasts until it would ask a question beyond its first state, or would end a call in which it asked nothing. */
function leaveDetour(transition: Transition, move: Move): Move {
  const detour = transition.state.detours.at(-1);
  if (!detour || move.cause === 'resume' || move.cause.startsWith('interrupt:')) return move;
  const next = transition.stateNamed(move.to);
  if (isAsking(transition.here) && !detour.asked)
    transition.state.detours = transition.state.detours.with(-1, { ...detour, asked: true });
  const asked = detour.asked || isAsking(transition.here);
  const over = move.to === detour.back || isAsking(next) || (next?.kind === 'end' && !asked);
  return (over && endDetour(transition)) || move;
}

function enter(transition: Transition, move: Move): Move | undefined {
  const { to, cause, form } = move;
  const { state } = transition;
  const entered = transition.stateNamed(to);
  if (!entered) throw new Error(`There is no state "${to}".`);
  leaveHandler(transition);
  for (const slot of transition.visit.unconfirmed) transition.write(slot, null, 'clear');
  const from = transition.here ? transition.visit.id : null;
  const count = (Object.hasOwn(state.visits, to) ? (state.visits[to] ?? 0) : 0) + 1;
  state.visits = { ...state.visits, [to]: count };
  state.visit = newVisit(`${to}#${count}`, to);
  trackUrgent(transition, entered, move);
  transition.emit({ type: 'transition_committed', from_visit_id: from, to, kind: entered.kind, cause });

  const felt = entered.kind === 'do' || (entered.kind === 'say' && entered.say !== undefined);
  if (felt && transition.plan.needsCaller && ++state.unattendedVisits > MAX_UNATTENDED_VISITS) return stuck(transition);
  switch (entered.kind) {
    case 'say':
      return enterSay(transition, entered);
    case 'choose':
      return enterChoose(transition, entered);
    case 'collect':
      if (form) restoreForm(transition, form);
      return isTalking(entered)
        ? enterTalk(transition, entered, cause === 'resume')
        : enterCollect(transition, entered, cause === 'resume');
    case 'do':
      transition.skipping = false;
      return enterDo(transition, entered);
    case 'end':
      transition.state.outcome = entered.outcome;
      return isTalking(entered)
        ? enterTalk(transition, entered, false)
        : endCall(transition, entered.outcome, transition.speak(entered.say));
  }
}

function enterSay(transition: Transition, state: SayState): Move | undefined {
  const speech = transition.skipping && state.bargeIn ? [] : transition.speak(state.say);
  if (speech.length === 0) return follow(transition, state.next, 'next');
  const expect: Expectation = state.bargeIn ? expectationAhead(transition, state) : { kind: 'nothing' };
  return transition.setStage({
    speech,
    bargeIn: state.bargeIn,
    listen: transition.listenFor(expect),
    after: 'continue',
    ...(isSensitive(expect) && { sensitive: true }),
  });
}

/** Passes over this Say and those after it. True if that leads straight to a question, which is then in force. */
export function skipAhead(transition: Transition, state: SayState): boolean {
  transition.skipping = true;
  travel(transition, follow(transition, state.next, 'barge_in'));
  const reached = transition.skipping && transition.state.stage.after === 'listen';
  transition.skipping = false;
  return reached;
}

/** What a caller who cuts in would be answering, found by trying it on a copy. */
function expectationAhead(transition: Transition, state: SayState): Expectation {
  if (transition.rehearsal) return { kind: 'nothing' };
  const copy = new Transition(transition.plan, transition.state, true);
  try {
    return skipAhead(copy, state) ? copy.state.stage.listen.expect : { kind: 'nothing' };
  } catch (error) {
    // It will fail again, and be recorded, if the call really gets there.
    if (error instanceof TemplateError) return { kind: 'nothing' };
    throw error;
  }
}

function repeat(transition: Transition): Move | undefined {
  const { here } = transition;
  if (isTalking(here) && isBusy(transition)) return undefined;
  if (isAsking(here)) return askAgain(transition, here, questionInForce(transition, here), 'repeat');
  if (here?.kind !== 'say') return sayHold(transition);
  transition.emit({ type: 'reprompt', reason: 'repeat', attempt: 0 });
  return ++transition.visit.asks > MAX_ASKS ? follow(transition, here.next, 'next') : enterSay(transition, here);
}
