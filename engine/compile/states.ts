import type { Asking, DoState, Models, PlanState, Route } from '../plan/plan.js';
import { isTransferTool } from '../tools/built-ins.js';
import { buildChoose, buildCollect } from './asking.js';
import { NOWHERE } from './draft.js';
import { nearest, quote, suggest } from './problem.js';
import { type commonSchema, type routesSchema, stateSchemas } from './schema.js';
import type { Scope } from './scope.js';
import { type Read, read } from './source/read.js';
import type { Spot } from './source/spot.js';
import { buildWork } from './work.js';

/** What is particular to a kind of state. */
export type StateBody<State = PlanState> = State extends PlanState
  ? Omit<State, 'name' | 'place' | 'subflow' | 'interrupts' | 'models'>
  : never;

type Common = Read<typeof commonSchema>;
export type Subflow = Read<typeof stateSchemas.subflow>;

const KIND_KEYS = ['choose', 'collect', 'do', 'end', 'flow'];
const BROKEN: StateBody = { kind: 'say', bargeIn: true, next: [{ to: NOWHERE }] };

/** A misspelt `choose` should be one problem, so the kind is guessed from the keys that are there. */
function kindOf(spot: Spot): keyof typeof stateSchemas {
  const keys = spot.tree?.kind === 'map' ? [...spot.tree.entries.keys()] : [];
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
  const add = <Written extends Common>(written: Written | undefined, build: (written: Written) => StateBody) => {
    addState(scope, name, written ?? { $: spot }, written ? build(written) : BROKEN);
    return undefined;
  };
  switch (kindOf(spot)) {
    case 'say':
      return add(read(stateSchemas.say, spot), ({ say, next, barge_in }) => ({
        kind: 'say',
        say: spot.has('say') ? scope.prompt(say, spot.at('say')) : undefined,
        bargeIn: barge_in ?? defaults.bargeIn,
        next: sayNext(scope, name, next, spot),
      }));
    case 'choose':
      return add(read(stateSchemas.choose, spot), (written) => buildChoose(scope, written, defaults));
    case 'collect':
      return add(read(stateSchemas.collect, spot), (written) => buildCollect(scope, written, defaults));
    case 'do':
      return add(read(stateSchemas.do, spot), (written) => buildDo(scope, written));
    case 'deferred':
      return add(read(stateSchemas.deferred, spot), (written) => buildDo(scope, written));
    case 'end':
      return add(read(stateSchemas.end, spot), (written) => buildEnd(scope, written, defaults));
    case 'subflow':
      return read(stateSchemas.subflow, spot);
  }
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
function sayNext(scope: Scope, name: string, next: Read<typeof routesSchema> | undefined, spot: Spot): Route[] {
  const isDetour = () => [...(scope.flow.interrupts?.values() ?? [])].some((each) => each?.resume && each.to === name);
  if (!spot.has('next') && isDetour()) return [];
  spot.needs('next', 'Name the state that follows, or write "end: completed" to hang up here.');
  return scope.routes(next, spot.at('next'));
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
    if (fullName !== undefined) return [fullName];
    const fix = suggest(name, scope.interrupts.keys(), 'Or declare it under the top-level "interrupts".');
    $.at('interrupts')
      .at(index)
      .error('undeclared-name', `There is no interrupt ${quote(name)}. ${fix}`);
    return [];
  });
}

/** The nearest wins: state, group, flow, then the subflow state that holds this file, and last the project. */
function modelsOf(scope: Scope, { $, models, group }: Common): Models {
  const { flow, inlining } = scope;
  if (group !== undefined && !flow.groups?.has(group)) {
    const fix = suggest(group, flow.groups?.keys() ?? [], 'Or declare it under "groups".');
    $.at('group').error('undeclared-name', `There is no group ${quote(group)}. ${fix}`);
  }
  const outer = inlining ? modelsOf(inlining.parent, inlining.state) : scope.project.models;
  const levels = [models, group === undefined ? undefined : flow.groups?.get(group)?.models, flow.models, outer];
  const nearestFor = (role: keyof Models) => levels.find((level) => level?.[role])?.[role];
  return { classifier: nearestFor('classifier'), director: nearestFor('director'), talker: nearestFor('talker') };
}
