import type { CallState } from './call-state.js';
import type { DeferredAction } from './job.js';
import { deferredAction } from './machine/do.js';
import { Turn } from './machine/turn.js';
import type { Plan } from './plan.js';
import { TemplateError } from './templates/render.js';

/** The flow's `after_call` work for a call that is over. An entry whose template fails is a problem for staff, and the rest still run. */
export function afterCallActions(plan: Plan, state: CallState): { actions: DeferredAction[]; problems: string[] } {
  const turn = new Turn(plan, state);
  const extra = { outcome: state.outcome };
  const actions: DeferredAction[] = [];
  const problems: string[] = [];
  for (const entry of plan.afterCall) {
    try {
      if (entry.if === undefined || turn.guard(entry.if, extra))
        actions.push(deferredAction(turn, entry, 'after_call', extra));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      problems.push(`${entry.place.file}:${entry.place.line}: ${error.message}`);
    }
  }
  return { actions, problems };
}
