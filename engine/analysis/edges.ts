import type { Interrupt, Plan, PlanState, Route } from '../plan/plan.js';
import { handlerRoutes, talkRoutes } from '../plan/talk.js';

export interface Edge extends Route {
  kind: 'next' | 'option' | 'failure' | 'give_up' | 'interrupt';
}

export type Successors = (state: string) => string[];

export function edgesOf(state: PlanState, interrupts: Map<string, Interrupt>): Edge[] {
  const as = (kind: Edge['kind'], routes: Route[] = []) => routes.map((route): Edge => ({ ...route, kind }));
  if (state.kind === 'end') return [];
  const edges = state.interrupts.flatMap((name): Edge[] => {
    const to = interrupts.get(name)?.to;
    return to === undefined ? [] : [{ kind: 'interrupt', to }];
  });
  switch (state.kind) {
    case 'say':
      return [...edges, ...as('next', state.next)];
    case 'do':
      return [...edges, ...as('next', state.next), ...as('failure', state.onFailure)];
    case 'collect':
      return [
        ...edges,
        ...as('next', state.next),
        ...as('give_up', state.onGiveUp),
        ...as('failure', state.talk && talkRoutes(state.talk)),
      ];
    case 'choose':
      return [
        ...edges,
        ...as('option', [...state.options, ...(state.list?.next ?? [])]),
        ...as('next', state.list?.onEmpty),
        ...as('give_up', state.onGiveUp),
      ];
  }
}

/** The states that a call can enter by no edge. */
export function entriesOf(plan: Plan): string[] {
  const routes = [...(plan.onError ?? []), ...handlerRoutes(plan)];
  return [plan.start, plan.onMachine ?? plan.start, ...routes.map(({ to }) => to)];
}

export function reachable(from: Iterable<string>, successors: Successors): Set<string> {
  const seen = new Set(from);
  for (const state of seen) for (const next of successors(state)) seen.add(next);
  return seen;
}

export function reversed(states: string[], successors: Successors): Successors {
  const sources = new Map(states.map((state): [string, string[]] => [state, []]));
  for (const state of states) for (const next of successors(state)) sources.get(next)?.push(state);
  return (state) => sources.get(state) ?? [];
}

/** The sets of `states` that can all reach each other: Kosaraju's method, without recursion, so depth is no limit. */
export function cyclesAmong(states: string[], successors: Successors): Set<string>[] {
  const unvisited = new Set(states);
  const finished: string[] = [];
  for (const first of states) {
    const path = unvisited.delete(first) ? [{ state: first, rest: [...successors(first)] }] : [];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.pop();
      if (next === undefined) {
        finished.push(top.state);
        path.pop();
      } else if (unvisited.delete(next)) path.push({ state: next, rest: [...successors(next)] });
    }
  }
  const sources = reversed(states, successors);
  const placed = new Set<string>();
  const cycles: Set<string>[] = [];
  for (const first of finished.reverse()) {
    if (placed.has(first)) continue;
    const members = reachable([first], (state) => sources(state).filter((source) => !placed.has(source)));
    for (const member of members) placed.add(member);
    if (members.size > 1 || successors(first).includes(first)) cycles.push(members);
  }
  return cycles;
}
