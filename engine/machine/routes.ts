import type { Candidate } from '../call/trace.js';
import type { Route } from '../plan/plan.js';
import { endCall } from './ending.js';
import type { Move, Next, Transition } from './transition.js';

/** How something that could have been chosen fared, for the trace. */
export const candidate = ({ name, to }: { name: string; to?: string }, result: Candidate['result']): Candidate => ({
  name,
  to: to ?? null,
  result,
});

export const nameOf = (route: Route): string => route.judge ?? route.if ?? 'otherwise';

export function take(transition: Transition, route: Route, cause: string): Move {
  for (const slot of route.clear ?? []) transition.write(slot, null, 'clear');
  for (const [slot, value] of Object.entries(route.set ? transition.values(route.set) : {}))
    transition.write(slot, value, 'set');
  return { to: route.to, cause };
}

/** Takes the first route whose condition holds. */
export function follow(transition: Transition, routes: Route[], cause: string): Next {
  const index = routes.findIndex((route) => route.if === undefined || transition.guard(route.if));
  const winner = routes[index];
  if (!winner) return endDetour(transition) ?? endCall(transition, 'completed', []);
  if (routes.length > 1) {
    const candidates = routes.map((route, at) =>
      candidate({ name: nameOf(route), to: route.to }, at === index ? 'won' : at < index ? 'lost' : 'not_tried'),
    );
    transition.emit({ type: 'transition_verdict', decided_by: 'condition', winner: nameOf(winner), candidates });
  }
  return take(transition, winner, cause);
}

/** Goes back to where the latest interrupt with `resume` came from, if there is one. */
export function endDetour(transition: Transition): Next {
  const detour = transition.state.detours.at(-1);
  transition.state.detours = transition.state.detours.slice(0, -1);
  return detour && { to: detour.back, cause: 'resume', form: detour.form, handling: detour.handling };
}
