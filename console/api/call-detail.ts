import type { Plan } from '../../engine/plan/plan.js';
import { planOf } from '../../engine/step.js';
import type { Evidence } from '../../postflow/archive/types.js';
import { project } from '../../postflow/debugger/project.js';
import type { ServedFlow } from '../../preflow/content.js';
import type { CallDetail } from './types.js';

/** A plan as the console draws it. Tools are left out, since an author may have written a secret into one. */
export const drawable = (plan: Plan): Plan => ({ ...plan, tools: {}, flows: {} });

/** The flow and its content as they were when the call began. */
export function flowOfCall({ record: { start } }: Evidence): { flow: ServedFlow; at: number } {
  return { flow: { plan: planOf(start), content: start.content, config: start.config }, at: start.startedAt };
}

export function callDetail(evidence: Evidence, where: Pick<CallDetail, 'archived' | 'temporal_url'>): CallDetail {
  const projection = project(evidence);
  const { call, visits } = projection;
  const slots = Object.entries(visits.at(-1)?.values.now.value ?? {}).filter(([, value]) => value !== null);
  return {
    id: call.call_id,
    path: visits.map(({ state }) => state),
    spoken: visits.flatMap(({ played }) => played.value ?? []),
    slots: Object.fromEntries(slots),
    outcome: call.outcome,
    ...where,
    ...projection,
    plan: drawable(planOf(evidence.record.start)),
  };
}
