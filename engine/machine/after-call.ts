import type { DeferredAction } from '../call/job.js';
import type { CallState } from '../call/state.js';
import type { Plan } from '../plan/plan.js';
import { TemplateError } from '../templates/render.js';
import { deferredAction } from './kinds/do.js';
import { Transition } from './transition.js';

/** The flow's `after_call` work for a call that is over. An entry whose template fails is a problem for staff, and the rest still run. */
export function afterCallActions(plan: Plan, state: CallState): { actions: DeferredAction[]; problems: string[] } {
  const transition = new Transition(plan, state);
  const extra = { outcome: state.outcome };
  const actions: DeferredAction[] = [];
  const problems: string[] = [];
  for (const entry of plan.afterCall) {
    try {
      if (entry.if === undefined || transition.guard(entry.if, extra))
        actions.push(deferredAction(transition, entry, 'after_call', extra));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      problems.push(`${entry.place.file}:${entry.place.line}: ${error.message}`);
    }
  }
  return { actions, problems };
}
