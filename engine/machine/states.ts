import type { AudioDone } from '../call/input.js';
import type { JobResult } from '../call/job.js';
import { MAX_ASKS, MAX_HOPS, MAX_UNATTENDED_VISITS } from '../call/limits.js';
import type { Expectation, Meaning } from '../call/listening.js';
import type { TimerName } from '../call/stage.js';
import type { Reply } from '../call/state.js';
import { own } from '../json.js';
import type { EndState, PlanState, SayState } from '../plan/plan.js';
import { isTalking } from '../plan/talk.js';
import { TemplateError } from '../templates/render.js';
import { type Asked, askAgain, isAsking, isSensitive, SILENCE } from './asking.js';
import { apologise, endCall } from './ending.js';
import { REPEAT, takeInterrupt, takeOutranked, trackUrgent } from './interrupts.js';
import { OVERDUE, sayHold } from './jobs.js';
import type { Kind } from './kind.js';
import { CHOOSE } from './kinds/choose.js';
import { COLLECT } from './kinds/collect.js';
import { DO } from './kinds/do.js';
import { restoreForm } from './kinds/form.js';
import { leaveHandler } from './kinds/talk/handlers.js';
import { FAREWELL, TALK } from './kinds/talk/talk.js';
import { endDetour, follow } from './routes.js';
import { type Move, type Next, newVisit, Transition } from './transition.js';

/** A Say listens for the answers to the next question, which is how a caller dials ahead. */
const SAY: Kind<SayState> = {
  enter: enterSay,
  hear(transition, state, reply) {
    if (reply.meaning.kind === 'check_in') return transition.ignore('check_in', reply);
    if (!skipAhead(transition, state)) return transition.ignore('nothing_listening', reply);
    // The caller has not heard the question yet, so words that answer nothing are no failed attempt.
    return isAsking(transition.here) && reply.meaning.kind !== 'no_match' ? answer(transition, reply) : undefined;
  },
  repeat(transition, state) {
    transition.emit({ type: 'reprompt', reason: 'repeat', attempt: 0 });
    return ++transition.visit.asks > MAX_ASKS ? follow(transition, state.next, 'next') : enterSay(transition, state);
  },
  played: (transition, { next }, finished) =>
    finished && transition.state.stage.after === 'continue' ? follow(transition, next, 'next') : undefined,
};

const END: Kind<EndState> = {
  enter: (transition, { outcome, say }) => endCall(transition, outcome, transition.speak(say)),
};

const KINDS = { say: SAY, choose: CHOOSE, collect: COLLECT, do: DO, end: END };
/** The same, for a state that the Talker words. */
const TALKING_KINDS = { collect: TALK, end: FAREWELL };

const kindOf = (state: PlanState): Kind<PlanState> =>
  isTalking(state) ? TALKING_KINDS[state.kind] : KINDS[state.kind];

/** Acts on a key or an utterance that the stage in force admits. */
export function respond(transition: Transition, reply: Reply): Next {
  const { meaning } = reply;
  if (meaning.kind !== 'interrupt') return answer(transition, reply);
  return takeInterrupt(transition, meaning.name, meaning.why) ?? transition.ignore('interrupt_off', reply);
}

function answer(transition: Transition, reply: Reply): Next {
  const { here } = transition;
  const hear = here && kindOf(here).hear;
  return hear ? hear(transition, here, reply) : transition.ignore('working', reply);
}

export function questionInForce(transition: Transition): Asked | undefined {
  const { here } = transition;
  return here && kindOf(here).question?.(transition, here);
}

export function speechEnded(transition: Transition, finished: boolean, how: AudioDone['how']): Next {
  const { here, state } = transition;
  if (!here) return undefined;
  const { fail: askedInVain, played } = kindOf(here);
  const unheard = finished && how === 'failed' && state.stage.listen.expect.kind === 'yes_no';
  if (!unheard || !askedInVain) return played?.(transition, here, finished);
  // What the caller could not hear is not theirs to confirm. It is said again, and must be heard out.
  const move = askedInVain(transition, here, { reason: 'no_input', apology: [] });
  if (!move && state.stage.listen.expect.kind === 'yes_no') state.stage = { ...state.stage, bargeIn: false };
  return move;
}

/** `meaning` is that of an entry in which the caller has paused. */
export function timerFired(transition: Transition, timer: TimerName, meaning: Meaning | undefined): Next {
  const { here } = transition;
  if (!here) return undefined;
  const kind = kindOf(here);
  if (kind.timeout) return kind.timeout(transition, here, timer);
  if (timer === 'hold') return sayHold(transition);
  if (timer === 'deadline') return settle(transition, OVERDUE);
  return meaning ? answer(transition, { meaning }) : kind.fail?.(transition, here, SILENCE);
}

/** Goes on with the result of the job that the call is waiting for. */
export function settle(transition: Transition, result: JobResult): Next {
  const { here } = transition;
  return here && kindOf(here).settle?.(transition, here, result);
}

function repeat(transition: Transition): Next {
  const { here } = transition;
  const sayAgain = here && kindOf(here).repeat;
  if (sayAgain) return sayAgain(transition, here);
  const asked = questionInForce(transition);
  return asked && isAsking(here) ? askAgain(transition, here, asked, 'repeat') : sayHold(transition);
}

/** Enters state after state until one sets a stage. */
export function travel(transition: Transition, first: Next): undefined {
  let move = first ?? takeOutranked(transition);
  for (let hops = 0; move; hops++) {
    if (hops >= MAX_HOPS) return stuck(transition);
    move =
      (move.cause === REPEAT ? repeat(transition) : enter(transition, leaveDetour(transition, move))) ??
      takeOutranked(transition);
  }
}

function enter(transition: Transition, move: Move): Next {
  const { to, cause } = move;
  const { state } = transition;
  const entered = own(transition.plan.states, to);
  if (!entered) throw new Error(`There is no state "${to}".`);
  leaveHandler(transition);
  for (const slot of transition.visit.unconfirmed) transition.write(slot, null, 'clear');
  const from = transition.here ? transition.visit.id : null;
  const count = (own(state.visits, to) ?? 0) + 1;
  state.visits = { ...state.visits, [to]: count };
  state.visit = newVisit(`${to}#${count}`, to, state.now, cause === 'resume');
  trackUrgent(transition, entered, move);
  transition.emit({ type: 'transition_committed', from_visit_id: from, to, kind: entered.kind, cause });

  const felt = entered.kind === 'do' || (entered.kind === 'say' && entered.say !== undefined);
  if (felt && transition.plan.needsCaller && ++state.unattendedVisits > MAX_UNATTENDED_VISITS) return stuck(transition);
  if (entered.kind === 'end') state.outcome = entered.outcome;
  if (move.form) restoreForm(transition, move.form);
  return kindOf(entered).enter(transition, entered);
}

function stuck(transition: Transition): undefined {
  const { file, line } = transition.here?.place ?? {};
  const message = `${file}:${line}: The call went round in a loop through "${transition.visit.state}" without hearing from the caller.`;
  transition.emit({ type: 'error', message });
  return apologise(transition, 'loop', 'trouble');
}

/** A detour lasts until it would ask a question beyond its first state, or would end a call in which it asked nothing. */
function leaveDetour(transition: Transition, move: Move): Move {
  const detour = transition.state.detours.at(-1);
  if (!detour || move.cause === 'resume' || move.cause.startsWith('interrupt:')) return move;
  const next = own(transition.plan.states, move.to);
  if (isAsking(transition.here) && !detour.asked)
    transition.state.detours = transition.state.detours.with(-1, { ...detour, asked: true });
  const asked = detour.asked || isAsking(transition.here);
  const over = move.to === detour.back || isAsking(next) || (next?.kind === 'end' && !asked);
  return (over && endDetour(transition)) || move;
}

function enterSay(transition: Transition, state: SayState): Next {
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
function skipAhead(transition: Transition, state: SayState): boolean {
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
