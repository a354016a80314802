import type { ModelRole, Plan, PlanState } from '../engine/plan/plan.js';
import { isTalking } from '../engine/plan/talk.js';

function rolesOf(state: PlanState): ModelRole[] {
  if (isTalking(state)) {
    const isWorded = !state.talk.verbatim && !state.talk.strict;
    return [...(state.kind === 'collect' ? ['director' as const] : []), ...(isWorded ? ['talker' as const] : [])];
  }
  return state.kind === 'choose' && state.fallback === 'model' ? ['classifier'] : [];
}

/** The model that each state really asks, after the cascade. Most states ask none. */
export function modelsInUse(root: Plan) {
  return [root, ...Object.values(root.flows)].flatMap((plan) =>
    Object.values(plan.states).flatMap((state) =>
      rolesOf(state).flatMap((role) => {
        const model = state.models[role];
        return model ? [{ flow: plan.name, state: state.name, role, model }] : [];
      }),
    ),
  );
}
