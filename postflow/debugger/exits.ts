import type { Plan, PlanState, Route } from '../../engine/plan/plan.js';

interface Exit {
  /** Such as `option:news`, `next`, `on_failure` or `interrupt:goodbye`. */
  trigger: string;
  key: string | null;
  condition: string | null;
  /** Null for an interrupt that repeats. */
  to: string | null;
}

const labelled = (trigger: string, routes: Route[] = []): Exit[] =>
  routes.map((route) => ({ trigger, key: null, condition: route.if ?? null, to: route.to }));

function ownExits(state: PlanState): Exit[] {
  switch (state.kind) {
    case 'say':
      return labelled('next', state.next);
    case 'do':
      return [...labelled('next', state.next), ...labelled('on_failure', state.onFailure)];
    case 'collect':
      return [...labelled('next', state.next), ...labelled('on_give_up', state.onGiveUp)];
    case 'choose':
      return [
        ...state.options.map(({ name, key, to, if: condition }) => ({
          trigger: `option:${name}`,
          key: key ?? null,
          condition: condition ?? null,
          to,
        })),
        ...labelled('item', state.list?.next),
        ...labelled('on_empty', state.list?.onEmpty),
        ...labelled('on_give_up', state.onGiveUp),
      ];
    case 'end':
      return [];
  }
}

/** Every way that the flow lets a call leave a state. */
export function exitsOf(plan: Plan, state: PlanState): Exit[] {
  const interrupts = plan.interrupts
    .filter(({ name }) => state.kind !== 'end' && state.interrupts.includes(name))
    .map(({ name, key, to }) => ({ trigger: `interrupt:${name}`, key: key ?? null, condition: null, to: to ?? null }));
  return [...ownExits(state), ...interrupts];
}
