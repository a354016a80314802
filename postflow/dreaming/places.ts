import { isJsonObject, type Json } from '../../engine/json.js';
import type { ModelRole, Plan, PlanState } from '../../engine/plan/plan.js';
import type { TalkingCollect } from '../../engine/plan/talk.js';
import type { FlowSource } from './source.js';
import type { Edit } from './types.js';
import { valueIn } from './yaml-edit.js';

// A plan does not say what it was compiled from. Only an edit must know, so each dialect's keys are all here.

/** A flow, or a Playbook in its full or its simple form. */
type Dialect = 'flow' | 'full' | 'simple';
type Place = Pick<Edit, 'file' | 'path'>;

const keyOf = (state: string): string => state.slice(state.lastIndexOf('.') + 1);

/** Undefined for a state that the compiler made up. */
function locate(source: FlowSource, { name, place: { file } }: PlanState): (Place & { dialect: Dialect }) | undefined {
  const [journey = '', id = ''] = name.split(/\.(.*)/);
  const paths: [Dialect, string[]][] = [
    ['flow', ['states', keyOf(name)]],
    ['simple', ['playbook', id]],
    ['full', ['journeys', journey, 'checkpoints', id]],
  ];
  const found = paths.find(([, path]) => isJsonObject(valueIn(source.read(file) ?? '', path)));
  return found && { file, dialect: found[0], path: found[1] };
}

/** Where `keys` would go under a state, for a setting that only flows have. */
export function placeOf(source: FlowSource, state: PlanState, ...keys: string[]): Place | undefined {
  const at = locate(source, state);
  return at?.dialect === 'flow' ? { file: at.file, path: [...at.path, ...keys] } : undefined;
}

const set = ({ file, path }: Place, key: string, value: Json): Edit => ({
  file,
  path: [...path, key],
  op: 'set',
  value,
});

export function guidancePlace(source: FlowSource, state: PlanState): Place | undefined {
  const at = locate(source, state);
  return at && { file: at.file, path: [...at.path, at.dialect === 'simple' ? 'say' : 'guidance'] };
}

/** A flow's `turn_budget` is all of its turns. A Playbook's leaves out those in which the Talker wraps up. */
export function turnBudgetEdits(source: FlowSource, state: TalkingCollect, maxTurns: number): Edit[] {
  const at = locate(source, state);
  const wrappingUp = at?.dialect === 'flow' ? 0 : state.talk.maxTurns - state.talk.wrapUpAt + 1;
  return at && maxTurns > wrappingUp ? [set(at, 'turn_budget', maxTurns - wrappingUp)] : [];
}

/** Leaves for `to` as soon as `slots` are filled. A flow's routes do so as it is. */
export function exitConditionEdits(
  source: FlowSource,
  state: TalkingCollect,
  { slots, to, everyoneGaveAll }: { slots: string[]; to: string; everyoneGaveAll: boolean },
): Edit[] {
  const at = locate(source, state);
  if (!at || at.dialect === 'flow' || !slots.every((slot) => /^[A-Za-z]\w*$/.test(slot))) return [];
  // In the simple form, `require` makes the condition. It would also hold back a caller who leaves a value out.
  if (at.dialect === 'simple') return everyoneGaveAll ? [set(at, 'require', slots)] : [];
  const when = slots.map((slot) => `slots.${slot} is not None`).join(' and ');
  return [{ file: at.file, path: [...at.path, 'advance_when'], op: 'append', values: [{ judge: 'expr', when, to }] }];
}

/** A Playbook names its models once, under `llm`, for all of its checkpoints. */
export const sharesModels = (source: FlowSource, state: PlanState): boolean =>
  (locate(source, state)?.dialect ?? 'flow') !== 'flow';

function llmOf(address: string) {
  const [first = '', rest] = address.split(/\/(.*)/);
  return rest === undefined ? { provider: 'gemini', model: first } : { provider: first, model: rest };
}

/** A subflow's state is written once, however often the subflow is used. A model was certified for only one use. */
const isUsedTwice = ({ states }: Plan, { name, place }: PlanState): boolean =>
  Object.values(states).some(
    (other) => other.name !== name && other.place.file === place.file && keyOf(other.name) === keyOf(name),
  );

export function modelEdits(source: FlowSource, state: PlanState, role: ModelRole, model: string): Edit[] {
  const own = placeOf(source, state, 'models');
  if (own) return isUsedTwice(source.plan, state) ? [] : [set(own, role, model)];
  const { talker, director } = state.models;
  if (!sharesModels(source, state) || !talker || !director) return [];
  // `llm` is the Talker, and the Director too unless it names another. The role that is not changing must stay as it is.
  const llm = { file: state.place.file, path: ['llm'] };
  const keep = (key: string, value: Json): Edit => ({ ...llm, path: ['llm', key], op: 'default', value });
  return role === 'director'
    ? [...Object.entries(llmOf(talker)).map(([key, value]) => keep(key, value)), set(llm, role, llmOf(model))]
    : [...Object.entries(llmOf(model)).map(([key, value]) => set(llm, key, value)), keep('director', llmOf(director))];
}
