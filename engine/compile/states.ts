import type { Asking, DoState, Models, PlanState } from '../plan/plan.js';
import { isTransferTool } from '../tools/built-ins.js';
import { buildChoose, buildCollect } from './asking.js';
import { NOWHERE, type StateBody } from './draft.js';
import { nearest } from './problem.js';
import { type commonSchema, stateSchemas } from './schema.js';
import type { Scope } from './scope.js';
import { type Read, read } from './source/read.js';
import type { Spot } from './source/spot.js';
import { buildWork } from './work.js';

type Common = Read<typeof commonSchema>;
export type Subflow = Read<typeof stateSchemas.subflow>;

const KIND_KEYS = ['choose', 'collect', 'do', 'end', 'flow'];
const BROKEN: StateBody = { kind: 'say', bargeIn: true, next: [{ to: NOWHERE }] };

/** A misspelt `choose` should be one problem, so the kind is guessed from the keys that are there. */
function kindOf(spot: Spot): keyof typeof stateSchemas {
  const { keys } = spot;
  const unknown = keys.filter((key) => key.length > 3 && !Object.hasOwn(stateSchemas.say.shape, key));
  const key =
    keys.find((key) => KIND_KEYS.includes(key)) ?? unknown.map((key) => nearest(key, KIND_KEYS)).find(Boolean);
  if (key === 'flow') return spot.has('defer') && !spot.has('exits') ? 'deferred' : 'subflow';
  if (key === 'choose' || key === 'collect' || key === 'do' || key === 'end') return key;
  if (spot.has('guidance')) return 'collect';
  if (spot.has('options')) return 'choose';
  return spot.has('with') ? 'do' : 'say';
}

/** Adds a state to the plan, or hands back a subflow, which the caller inlines. */
export function buildState(scope: Scope, name: string, spot: Spot, defaults: Asking): Subflow | undefined {
  const kind = kindOf(spot);
  if (kind === 'subflow') return read(stateSchemas.subflow, spot);
  type Build<Written> = (scope: Scope, written: Written, defaults: Asking) => StateBody;
  const add = <Written extends Common>(written: Written | undefined, build: Build<Written>) =>
    void addState(scope, name, written ?? { $: spot }, written ? build(scope, written, defaults) : BROKEN);
  if (kind === 'say') return add(read(stateSchemas.say, spot), buildSay);
  if (kind === 'choose') return add(read(stateSchemas.choose, spot), buildChoose);
  if (kind === 'collect') return add(read(stateSchemas.collect, spot), buildCollect);
  if (kind === 'end') return add(read(stateSchemas.end, spot), buildEnd);
  return add(read(stateSchemas[kind], spot), buildDo);
}

export function addState(scope: Scope, localName: string, written: Common, body: StateBody): PlanState {
  const name = scope.fullName(localName);
  const state: PlanState = {
    name,
    ...body,
    place: written.$.place,
    subflow: scope.inlining?.name,
    interrupts: [...new Set([...interruptsOn(scope, written), ...urgentIn(scope)])],
    models: modelsOf(scope, written),
  };
  scope.draft.plan.states[name] = state;
  scope.draft.stateSpots.set(name, written.$);
  return state;
}

/** The target of an interrupt with `resume` needs no `next`: the call goes back to where it was. */
function buildSay(
  scope: Scope,
  { $, say, next, barge_in }: Read<typeof stateSchemas.say>,
  defaults: Asking,
): StateBody {
  const prompt = $.has('say') ? scope.prompt(say, $.at('say')) : undefined;
  const interrupts = [...(scope.flow.interrupts?.values() ?? [])];
  const goesBack = !$.has('next') && interrupts.some((each) => each?.resume && each.to === $.path.at(-1));
  if (!goesBack) $.needs('next', 'Name the state that follows, or write "end: completed" to hang up here.');
  const routes = goesBack ? [] : scope.routes(next, $.at('next'));
  return { kind: 'say', say: prompt, bargeIn: barge_in ?? defaults.bargeIn, next: routes };
}

function buildDo(scope: Scope, written: Read<typeof stateSchemas.do>): StateBody<DoState> {
  const { $, defer = false, hold } = written;
  const endsFlow = isTransferTool(written.do) && !$.has('next');
  if (!endsFlow && $.has('do')) $.needs('next', 'It is the state to go to when the tool has succeeded.');
  return {
    kind: 'do',
    work: buildWork(scope, written, defer ? 'after_call' : 'now'),
    defer,
    hold: hold === undefined ? undefined : scope.prompt(hold, $.at('hold')),
    next: endsFlow ? [] : scope.routes(written.next, $.at('next')),
    onFailure: scope.optionalRoutes(written.on_failure, $.at('on_failure')),
  };
}

/** A subflow's End says its line and goes on by the exit for its outcome. */
function buildEnd(scope: Scope, { $, end, say }: Read<typeof stateSchemas.end>, defaults: Asking): StateBody {
  const prompt = $.has('say') ? scope.prompt(say, $.at('say')) : undefined;
  if (end !== undefined && !/^[\p{L}\p{N}_][^{}\n]{0,99}$/u.test(end)) {
    $.at('end').error('invalid-value', '"end" names the outcome: a short fixed word, such as completed.');
  }
  const { inlining } = scope;
  if (!inlining) return { kind: 'end', outcome: end ?? '', say: prompt };
  if (end !== undefined) inlining.outcomes.add(end);
  const next = inlining.exits.get(end ?? '') ?? [{ to: NOWHERE }];
  return { kind: 'say', say: prompt, bargeIn: defaults.bargeIn, next };
}

/** Those of this file and of the files that hold it, which nothing turns off. */
function urgentIn(scope: Scope): string[] {
  const names = [...scope.interrupts.values()];
  const own = scope.draft.plan.interrupts.filter(({ name, urgent }) => urgent && names.includes(name));
  return [...(scope.inlining ? urgentIn(scope.inlining.parent) : []), ...own.map(({ name }) => name)];
}

function interruptsOn(scope: Scope, { $, interrupts = true }: Common): string[] {
  if (interrupts === false) return [];
  if (interrupts === true) {
    const { inlining } = scope;
    const offOutside = new Set(inlining?.parent.interrupts.values());
    for (const name of inlining ? interruptsOn(inlining.parent, inlining.state) : []) offOutside.delete(name);
    return [...scope.interrupts.values()].filter((name) => !offOutside.has(name));
  }
  return interrupts.flatMap((name, index) => {
    const fullName = scope.interrupts.get(name);
    const spot = $.at('interrupts').at(index);
    if (!fullName)
      spot.undeclared('interrupt', name, scope.interrupts.keys(), 'Or declare it under the top-level "interrupts".');
    return fullName ?? [];
  });
}

/** The nearest wins: state, group, flow, then the subflow state that holds this file, and last the project. */
function modelsOf(scope: Scope, { $, models, group }: Common): Models {
  const { flow, inlining } = scope;
  if (group !== undefined && !flow.groups?.has(group)) {
    $.at('group').undeclared('group', group, flow.groups?.keys() ?? [], 'Or declare it under "groups".');
  }
  const outer = inlining ? modelsOf(inlining.parent, inlining.state) : scope.project.models;
  const levels = [models, group === undefined ? undefined : flow.groups?.get(group)?.models, flow.models, outer];
  const nearestFor = (role: keyof Models) => levels.find((level) => level?.[role])?.[role];
  return { classifier: nearestFor('classifier'), director: nearestFor('director'), talker: nearestFor('talker') };
}
