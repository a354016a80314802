import { MAX_DETOURS } from '../call/limits.js';
import type { Why } from '../call/listening.js';
import type { Candidate } from '../call/trace.js';
import { progress } from './asking.js';
import { formProgress } from './form.js';
import type { Move, Transition } from './transition.js';

/** A move that stays in the visit and says its words again. */
export const REPEAT = 'repeat';

export function takeInterrupt(transition: Transition, name: string, why: Why): Move | undefined {
  const active = transition.here?.interrupts ?? [];
  // A subflow's urgent words may end, or their turn may come, after the call has left it.
  const interrupts = transition.plan.interrupts.filter(
    (one) => active.includes(one.name) || (one.urgent && one.name === name),
  );
  const interrupt = interrupts.find((candidate) => candidate.name === name);
  if (!interrupt) return undefined;
  const candidates = interrupts.map(
    (candidate): Candidate => ({
      name: candidate.name,
      to: candidate.to ?? null,
      result: candidate === interrupt ? 'won' : 'lost',
    }),
  );
  transition.emit({ type: 'transition_verdict', decided_by: why.rung, winner: name, candidates });

  const back = transition.visit.state;
  const { to, oneTurn } = interrupt;
  if (to === undefined) return { to: back, cause: REPEAT };
  progress(transition);
  const { detours, handling } = transition.state;
  if (!interrupt.resume) transition.state.detours = [];
  else if (to !== back && !detours.some(({ target }) => target === to)) {
    const form = transition.here?.kind === 'collect' && { form: formProgress(transition) };
    transition.state.detours = [...detours, { back, target: to, asked: false, handling, oneTurn, ...form }].slice(
      -MAX_DETOURS,
    );
  }
  return { to, cause: `interrupt:${name}` };
}
