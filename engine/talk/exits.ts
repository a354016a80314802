import { apologise } from '../machine/ending.js';
import { follow, take } from '../machine/routes.js';
import type { Move, Turn } from '../machine/turn.js';
import { PHRASES } from '../phrases.js';
import type { Route } from '../plan.js';
import { speakName } from '../spoken.js';
import type { Candidate } from '../trace.js';
import { conversationOf, exchangeOf, tellTalker, updateConversation, updateExchange } from './conversation.js';
import { holds, renderForModel } from './dialect.js';
import type { TalkingCollect } from './plan.js';
import { sayVerbatim, verbatimOf } from './stages.js';
import { store } from './values.js';

export const missingFor = (turn: Turn, { requires = [] }: Route): string[] =>
  requires.filter((slot) => turn.slot(slot) === null);

/** The exits that the Director may choose, by the name it knows them by: the target, numbered if several share it. */
export function judgedExits({ next }: TalkingCollect): Map<string, Route> {
  const exits = new Map<string, Route>();
  for (const [index, route] of next.entries()) {
    if (route.judge !== undefined) exits.set(exits.has(route.to) ? `${route.to}#${index + 1}` : route.to, route);
  }
  return exits;
}

const moveKey = (turn: Turn, to: string) => `${turn.visit.state}>${to}`;
export const isNewMove = (turn: Turn, to: string): boolean => !conversationOf(turn).moves.includes(moveKey(turn, to));

export function recordMove(turn: Turn, move: Move): Move {
  updateConversation(turn, { moves: [...conversationOf(turn).moves, moveKey(turn, move.to)] });
  return move;
}

export function recordVerdict(
  turn: Turn,
  { next }: TalkingCollect,
  decidedBy: string,
  winner: Route | undefined,
): void {
  const nameOf = (route: Route) => route.judge ?? route.if ?? 'otherwise';
  const candidates = next.map((route): Candidate => {
    const tried = (route.judge === undefined) === (decidedBy === 'condition');
    return { name: nameOf(route), to: route.to, result: route === winner ? 'won' : tried ? 'lost' : 'not_tried' };
  });
  turn.emit({ type: 'transition_verdict', decided_by: decidedBy, winner: winner ? nameOf(winner) : null, candidates });
}

/** Leaves in good order, which says the state's fixed line first if the caller has not heard it. */
export function leave(turn: Turn, state: TalkingCollect, route: Route, cause: string): Move | undefined {
  // A Playbook's `set` holds plain values, where a flow's holds templates.
  if (turn.plan.playbook) for (const [slot, value] of Object.entries(route.set ?? {})) store(turn, slot, value, 'set');
  const move = recordMove(turn, turn.plan.playbook ? { to: route.to, cause } : take(turn, route, cause));
  updateConversation(turn, { notes: [] });
  turn.state.giveUpsInARow = 0;
  const { exitSay } = state.talk;
  if (exitSay && state.next.includes(route)) tellTalker(turn, `Begin with this: ${renderForModel(turn, exitSay)}`);
  const line = exchangeOf(turn).saidVerbatim ? [] : verbatimOf(turn, state);
  if (line.length === 0) return move;
  updateExchange(turn, { leaving: move });
  return sayVerbatim(turn, line);
}

/** The exit that the Director chose, if what it requires is there. If not, the Talker is told what to ask for. */
export function chosenExit(turn: Turn, state: TalkingCollect): Route | undefined {
  const { chosenExit: name } = exchangeOf(turn);
  if (name === undefined) return undefined;
  updateExchange(turn, { chosenExit: undefined });
  const route = judgedExits(state).get(name);
  const missing = route ? missingFor(turn, route) : [];
  recordVerdict(turn, state, missing.length > 0 ? 'requires' : 'director', missing.length > 0 ? undefined : route);
  if (missing.length === 0) return route;
  tellTalker(turn, `Before going on, you must get: ${missing.map(speakName).join(', ')}.`);
  return undefined;
}

/** The first rule that needs no model and holds. */
export function exitByCondition(turn: Turn, state: TalkingCollect): Route | undefined {
  const ready = (route: Route) =>
    route.judge === undefined && missingFor(turn, route).length === 0 && isNewMove(turn, route.to);
  const route = state.next.find((each) => ready(each) && (each.if === undefined || holds(turn, each.if)));
  if (route) recordVerdict(turn, state, 'condition', route);
  return route;
}

/** A plain yes needs no model where just one exit waits for the caller's agreement. */
export function exitOnYes(turn: Turn, state: TalkingCollect, words: string): Route | undefined {
  if (!turn.plan.playbook || !/^(yes|yeah|yep|sure|ok|okay|go ahead|haan)( please)?\W*$/i.test(words)) return undefined;
  const [route, rival] = state.next.filter(({ judge = '' }) =>
    /^(the )?caller (confirms|accepts|agrees)\b/i.test(judge),
  );
  if (!route || rival || missingFor(turn, route).length > 0) return undefined;
  recordVerdict(turn, state, 'affirmative', route);
  return route;
}

/** A second failure path in a row is taken only if it ends the call, so that two states cannot hand a caller back and forth. */
export function takeFailurePath(
  turn: Turn,
  { talk }: TalkingCollect,
  reason: 'turn_budget' | 'director_failed',
): Move | undefined {
  turn.emit({ type: 'gave_up', reason });
  updateConversation(turn, { notes: [] });
  const { onFailure, onward } = talk;
  const ends = onFailure?.every(({ to }) => turn.stateNamed(to)?.kind === 'end');
  if (onFailure && (++turn.state.giveUpsInARow === 1 || ends)) return follow(turn, onFailure, reason);
  if (reason === 'director_failed') return apologise(turn, 'failed', PHRASES.trouble);
  const goesOn = !onFailure && onward && missingFor(turn, onward).length === 0;
  return goesOn ? take(turn, onward, reason) : apologise(turn, 'gave_up', PHRASES.gaveUp);
}
