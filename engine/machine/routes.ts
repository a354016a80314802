import type { Route } from '../plan.js';
import type { Candidate } from '../trace.js';
import { endCall } from './ending.js';
import type { Move, Turn } from './turn.js';

export function take(turn: Turn, route: Route, cause: string): Move {
  for (const slot of route.clear ?? []) turn.write(slot, null, 'clear');
  for (const [slot, value] of Object.entries(route.set ? turn.values(route.set) : {})) turn.write(slot, value, 'set');
  return { to: route.to, cause };
}

/** Takes the first route whose condition holds. */
export function follow(turn: Turn, routes: Route[], cause: string): Move | undefined {
  const index = routes.findIndex((route) => route.if === undefined || turn.guard(route.if));
  const winner = routes[index];
  if (!winner) return endDetour(turn) ?? endCall(turn, 'completed', []);
  if (routes.length > 1) {
    const candidates = routes.map((route, at): Candidate => {
      const result = at === index ? 'won' : at < index ? 'lost' : 'not_tried';
      return { name: route.if ?? 'otherwise', to: route.to, result };
    });
    turn.emit({ type: 'transition_verdict', decided_by: 'condition', winner: winner.if ?? 'otherwise', candidates });
  }
  return take(turn, winner, cause);
}

/** Goes back to where the latest interrupt with `resume` came from, if there is one. */
export function endDetour(turn: Turn): Move | undefined {
  const detour = turn.state.detours.at(-1);
  turn.state.detours = turn.state.detours.slice(0, -1);
  return detour && { to: detour.back, cause: 'resume', form: detour.form, handling: detour.handling };
}
