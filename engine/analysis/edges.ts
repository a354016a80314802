import { memoize } from '../json.js';
import type { Interrupt, Plan, PlanState, Route } from '../plan/plan.js';
import { handlerRoutes, talkRoutes } from '../plan/talk.js';

export interface Edge extends Route {
  kind: 'next' | 'option' | 'failure' | 'give_up' | 'interrupt';
}

export type Successors = (state: string) => string[];

const destinations = memoize((interrupts: Interrupt[]) => new Map(interrupts.map(({ name, to }) => [name, to])));

export const targets = (routes: Route[]): string[] => routes.map(({ to }) => to);

/** Every way out of a state: its own routes, and those of `interrupts` that are on in it. */
export function edgesOf(state: PlanState, interrupts: Interrupt[] = []): Edge[] {
  const as = (kind: Edge['kind'], routes: Route[] = []) => routes.map((route): Edge => ({ ...route, kind }));
  if (state.kind === 'end') return [];
  const leadsTo = destinations(interrupts);
  const edges = state.interrupts.flatMap((name): Edge[] => {
    const to = leadsTo.get(name);
    return to === undefined ? [] : [{ kind: 'interrupt', to }];
  });
  if (state.kind === 'choose') {
    edges.push(...as('option', state.options), ...as('option', state.list?.next), ...as('next', state.list?.onEmpty));
  } else edges.push(...as('next', state.next));
  if ('onGiveUp' in state) edges.push(...as('give_up', state.onGiveUp));
  if (state.kind === 'do') edges.push(...as('failure', state.onFailure));
  if (state.kind === 'collect' && state.talk) edges.push(...as('failure', talkRoutes(state.talk)));
  return edges;
}

export const successorsIn =
  ({ states }: Plan, interrupts?: Interrupt[]): Successors =>
  (name) =>
    states[name] ? targets(edgesOf(states[name], interrupts)) : [];

/** The states that a call can enter by no edge. */
export const entriesOf = (plan: Plan): string[] => [
  plan.start,
  plan.onMachine ?? plan.start,
  ...targets([...(plan.onError ?? []), ...handlerRoutes(plan)]),
];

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
