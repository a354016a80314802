import { MAX_DETOURS } from '../call/limits.js';
import type { Meaning, Why } from '../call/listening.js';
import { hearsUrgent } from '../call/urgent.js';
import type { PlanState } from '../plan/plan.js';
import { progress } from './asking.js';
import { formProgress } from './kinds/form.js';
import { candidate } from './routes.js';
import type { Move, Next, Transition } from './transition.js';

/** A move that stays in the visit and says its words again. */
export const REPEAT = 'repeat';

export function takeInterrupt(transition: Transition, name: string, why: Why): Next {
  const active = transition.here?.interrupts ?? [];
  // A subflow's urgent words may end, or their turn may come, after the call has left it.
  const interrupts = transition.plan.interrupts.filter(
    (one) => active.includes(one.name) || (one.urgent && one.name === name),
  );
  const interrupt = interrupts.find((one) => one.name === name);
  if (!interrupt) return undefined;
  const candidates = interrupts.map((one) => candidate(one, one === interrupt ? 'won' : 'lost'));
  transition.emit({ type: 'transition_verdict', decided_by: why.rung, winner: name, candidates });

  const back = transition.visit.state;
  const { to, oneTurn } = interrupt;
  if (to === undefined) return { to: back, cause: REPEAT };
  progress(transition);
  const { detours, handling } = transition.state;
  if (!interrupt.resume) transition.state.detours = [];
  else if (to !== back && !detours.some(({ target }) => target === to)) {
    const form = transition.here?.kind === 'collect' ? formProgress(transition) : undefined;
    const detour = { back, target: to, asked: false, handling, oneTurn, form };
    transition.state.detours = [...detours, detour].slice(-MAX_DETOURS);
  }
  return { to, cause: `interrupt:${name}` };
}

/** The `text` slot that is being dictated, and the words for it. */
function dictation({ here, visit: { question } }: Transition, meaning: Meaning | undefined) {
  if (here?.kind !== 'collect' || question?.about !== 'slot' || meaning?.kind !== 'values') return undefined;
  const field = here.fields.find(({ slot, shape }) => slot === question.slot && shape.type === 'text');
  const words = field && meaning.values[field.slot];
  return field && !field.sensitive && typeof words === 'string' ? { slot: field.slot, words } : undefined;
}

/** `otherwise` is what the same words would have meant with no urgent interrupt. */
export function takeUrgent(transition: Transition, name: string, why: Why, otherwise?: Meaning): Next {
  const dictated = dictation(transition, otherwise);
  if (dictated) {
    transition.write(dictated.slot, dictated.words, 'caller');
    // The caller was cut short, so a call that comes back reads the words to them.
    if (transition.plan.interrupts.some((interrupt) => interrupt.name === name && interrupt.resume))
      transition.visit.unconfirmed = [dictated.slot, ...transition.visit.unconfirmed];
  }
  Object.assign(transition.state, { outcome: null, explanation: undefined, unspoken: undefined });
  return takeInterrupt(transition, name, why);
}

/** Takes the highest interrupt that was kept for later, if its turn has come. */
export function takeOutranked(transition: Transition): Next {
  const { plan, state, visit } = transition;
  const name = plan.interrupts.find((one) => state.outranked.includes(one.name))?.name;
  if (name === undefined || state.phase !== 'live' || visit.doubt || transition.skipping || transition.rehearsal)
    return undefined;
  const open = state.stage.after !== 'leave' && hearsUrgent(state.stage.listen);
  return open && !isOutranked(transition, name) ? takeUrgent(transition, name, { rung: 'urgent' }) : undefined;
}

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
