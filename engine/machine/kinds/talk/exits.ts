import { noWayOn } from '../../../call/outcomes.js';
import type { Route } from '../../../plan/plan.js';
import type { TalkingCollect } from '../../../plan/talk.js';
import { speakName } from '../../../wording/values.js';
import { apologise } from '../../ending.js';
import { candidate, follow, nameOf, take } from '../../routes.js';
import type { Move, Next, Transition } from '../../transition.js';
import { judgedExits } from './director.js';
import { tellTalker } from './memory.js';
import { sayVerbatim, verbatimOf } from './stages.js';

type GaveUp = 'turn_budget' | 'director_failed';

const PLAIN_YES = /^(yes|yeah|yep|sure|ok|okay|go ahead|haan)( please)?\W*$/i;

const missingFor = (transition: Transition, { requires = [] }: Route): string[] =>
  requires.filter((slot) => transition.slot(slot) === null);

const moveKey = (transition: Transition, to: string) => `${transition.visit.state}>${to}`;
export const isNewMove = (transition: Transition, to: string): boolean =>
  !transition.conversation.moves.includes(moveKey(transition, to));

export function recordMove(transition: Transition, move: Move): Move {
  transition.conversation.moves = [...transition.conversation.moves, moveKey(transition, move.to)];
  return move;
}

export function recordExit(transition: Transition, { next }: TalkingCollect, by: string, winner?: Route): void {
  const candidates = next.map((route) => {
    const tried = (route.judge === undefined) === (by === 'condition');
    return candidate({ name: nameOf(route), to: route.to }, route === winner ? 'won' : tried ? 'lost' : 'not_tried');
  });
  transition.emit({ type: 'transition_verdict', decided_by: by, winner: winner ? nameOf(winner) : null, candidates });
}

/** Leaves in good order, which says the state's fixed line first if the caller has not heard it. */
export function leave(transition: Transition, state: TalkingCollect, route: Route, cause: string): Next {
  const move = recordMove(transition, take(transition, route, cause));
  transition.conversation.notes = [];
  transition.state.giveUpsInARow = 0;
  const { exitSay } = state.talk;
  if (exitSay && state.next.includes(route))
    tellTalker(transition, `Begin with this: ${transition.wordsForModel(exitSay)}`);
  const line = transition.exchange.saidVerbatim ? [] : verbatimOf(transition, state);
  if (line.length === 0) return move;
  transition.exchange.leaving = move;
  return sayVerbatim(transition, line);
}

/** The exit that the Director chose, if what it requires is there. If not, the Talker is told what to ask for. */
export function chosenExit(transition: Transition, state: TalkingCollect): Route | undefined {
  const { chosenExit: name } = transition.exchange;
  if (name === undefined) return undefined;
  transition.exchange.chosenExit = undefined;
  const route = judgedExits(state).get(name);
  const missing = route ? missingFor(transition, route) : [];
  if (missing.length === 0) {
    recordExit(transition, state, 'director', route);
    return route;
  }
  recordExit(transition, state, 'requires');
  tellTalker(transition, `Before going on, you must get: ${missing.map(speakName).join(', ')}.`);
  return undefined;
}

/** The first rule that needs no model and holds. */
export function exitByCondition(transition: Transition, state: TalkingCollect): Route | undefined {
  const ready = (route: Route) =>
    route.judge === undefined && missingFor(transition, route).length === 0 && isNewMove(transition, route.to);
  const route = state.next.find((each) => ready(each) && (each.if === undefined || transition.guard(each.if)));
  if (route) recordExit(transition, state, 'condition', route);
  return route;
}

/** A plain yes needs no model where just one exit waits for the caller's agreement. */
export function exitOnYes(transition: Transition, state: TalkingCollect, words: string): Route | undefined {
  const route = PLAIN_YES.test(words) && state.next.find(({ takesPlainYes }) => takesPlainYes);
  if (!route || missingFor(transition, route).length > 0) return undefined;
  recordExit(transition, state, 'affirmative', route);
  return route;
}

/** A second failure path in a row is taken only if it ends the call, so that two states cannot hand a caller back and forth. */
export function takeFailurePath(transition: Transition, { talk }: TalkingCollect, reason: GaveUp): Next {
  transition.emit({ type: 'gave_up', reason });
  transition.conversation.notes = [];
  const { onFailure, onward } = talk;
  const ends = onFailure?.every(({ to }) => transition.plan.states[to]?.kind === 'end');
  if (onFailure && (++transition.state.giveUpsInARow === 1 || ends)) return follow(transition, onFailure, reason);
  if (reason === 'director_failed') return apologise(transition, reason, 'trouble', noWayOn(!!onFailure));
  const goesOn = !onFailure && onward && missingFor(transition, onward).length === 0;
  return goesOn ? take(transition, onward, reason) : apologise(transition, reason, 'gaveUp', noWayOn(!!onFailure));
}
