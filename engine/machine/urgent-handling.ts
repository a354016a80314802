import type { PlanState } from '../plan/plan.js';
import type { Move, Transition } from './transition.js';

/**
 * An urgent interrupt is off while the call is dealing with it, or saying the words again would restart its advice or
 * drop its transfer. That lasts through the states that are its own or lead to a transfer, until another interrupt
 * takes the call away.
 */
export function trackUrgent({ plan, state }: Transition, entered: PlanState, { cause, handling }: Move): void {
  const goesOn = !cause.startsWith('interrupt:') && (entered.onlyWhenUrgent || entered.beforeTransfer);
  const kept = handling ?? (goesOn ? state.handling : []);
  state.handling = plan.interrupts
    .filter(({ urgent, name, to }) => urgent && (to === entered.name || kept.includes(name)))
    .map(({ name }) => name);
  state.outranked = state.outranked.filter((name) => !state.handling.includes(name));
}

/** Whether taking an urgent interrupt now would cost one that is declared earlier its advice, its tool or its transfer. */
export function isOutranked({ plan, state, here, visit }: Transition, name: string): boolean {
  const first = plan.interrupts.find((one) => one.name === name || state.handling.includes(one.name));
  if (first?.name === name) return false;
  const { stage, speaking } = visit.doubt ?? state;
  if (stage.after === 'hang_up') return speaking;
  return stage.after !== 'listen' || here?.beforeTransfer === true;
}
