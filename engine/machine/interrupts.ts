import { MAX_DETOURS } from '../limits.js';
import type { Why } from '../listening.js';
import type { Candidate } from '../trace.js';
import { progress } from './asking.js';
import { formProgress } from './form.js';
import type { Move, Turn } from './turn.js';

/** A move that stays in the visit and says its words again. */
export const REPEAT = 'repeat';

export function takeInterrupt(turn: Turn, name: string, why: Why): Move | undefined {
  const active = turn.here?.interrupts ?? [];
  // A subflow's urgent words may end, or their turn may come, after the call has left it.
  const interrupts = turn.plan.interrupts.filter(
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
  turn.emit({ type: 'transition_verdict', decided_by: why.rung, winner: name, candidates });

  const back = turn.visit.state;
  const { to } = interrupt;
  if (to === undefined) return { to: back, cause: REPEAT };
  progress(turn);
  const { detours, handling } = turn.state;
  if (!interrupt.resume) turn.state.detours = [];
  else if (to !== back && !detours.some(({ target }) => target === to)) {
    const form = turn.here?.kind === 'collect' && { form: formProgress(turn) };
    turn.state.detours = [...detours, { back, target: to, asked: false, handling, ...form }].slice(-MAX_DETOURS);
  }
  return { to, cause: `interrupt:${name}` };
}
