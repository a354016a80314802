import type { CollectState, EndState, Field, Plan, PlanState, Route, Talk, ToolStep } from './plan.js';

export type TalkingCollect = CollectState & { talk: Talk };
export type TalkState = TalkingCollect | (EndState & { talk: Talk });

export const isTalking = (state: PlanState | undefined): state is TalkState =>
  (state?.kind === 'collect' || state?.kind === 'end') && state.talk !== undefined;

export const fieldsOf = (state: PlanState | undefined): Field[] => (state?.kind === 'collect' ? state.fields : []);

export const stepTargets = (steps: ToolStep[]): Route[] =>
  steps
    .flatMap(({ onOk, onFailure }) => [onOk, ...Object.values(onFailure).map(({ to }) => to)])
    .flatMap((to) => (to ? { to } : []));

/** The ways out that `talk` adds to a state's `next`. */
export const talkRoutes = ({ auto, onward, onFailure = [], steps }: Talk): Route[] => [
  ...[auto ?? [], onward ?? []].flat(),
  ...onFailure,
  ...stepTargets(steps),
];

/** Where an event can send a call, from any state. */
export const handlerRoutes = ({ handlers = [] }: Plan): Route[] => stepTargets(handlers.flatMap(({ steps }) => steps));

/** Every question in it is an open conversation. */
export const isAllTalk = ({ talk, states }: Plan): boolean =>
  talk !== undefined && Object.values(states).every((state) => !('attempts' in state) || isTalking(state));
