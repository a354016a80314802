import { entriesOf, reachable, reversed, successorsIn } from '../analysis/edges.js';
import type { Asking, Interrupt, Plan } from '../plan/plan.js';
import { fieldsOf } from '../plan/talk.js';
import { TEMPLATE_ROOTS } from '../templates/inspect.js';
import { isTransferTool } from '../tools/built-ins.js';
import { buildAsking, checkGuidedSecrets, STOCK_ASKING } from './asking.js';
import { Draft, emptyPlan, NOWHERE, type Project, toolRunBy } from './draft.js';
import { buildHours, checkTimezone } from './hours.js';
import { MAX_STATES } from './limits.js';
import { checkPhrasings } from './lint/phrasings.js';
import { withoutDot } from './paths.js';
import { buildPlaybook, isPlaybook } from './playbook/playbook.js';
import { quote, suggest } from './problem.js';
import { flowSchema } from './schema.js';
import { type Inlining, Scope } from './scope.js';
import { declareSlot, phrasingOf, shapeOf } from './slots.js';
import { read } from './source/read.js';
import type { Spot } from './source/spot.js';
import { addState, buildState, type Subflow } from './states.js';
import { buildWork, declareContent, declareTools } from './work.js';

/** Outcomes that the engine gives by itself, which `exits` may catch though no End names them. */
const GAVE_UP = 'gave_up';

/** A flow that another starts keeps that one's language, zone and hours unless it has its own. */
export function buildFlow(project: Project, top: Spot, starter?: Plan): Draft | undefined {
  if (isPlaybook(top)) return buildPlaybook(project, top);
  const flow = read(flowSchema, top);
  if (!flow) return undefined;
  const draft = new Draft(emptyPlan(flow.name ?? ''), top);
  const { plan } = draft;
  const scope = new Scope(project, draft, flow);
  plan.language = flow.language?.replace(/-.*/, (region) => region.toUpperCase()) ?? starter?.language ?? plan.language;
  plan.timezone = flow.timezone ? checkTimezone(flow.timezone, top.at('timezone')) : (starter ?? plan).timezone;
  plan.hours = flow.hours ? buildHours(flow.hours) : starter?.hours;
  if (flow.hours && !top.has('timezone') && !starter) {
    top.at('hours').error('missing-key', '"hours" needs "timezone". Add one, such as "timezone: America/Chicago".');
  }
  plan.start = scope.target(flow.start, top.at('start'));
  plan.onMachine = flow.on_machine && scope.target(flow.on_machine, top.at('on_machine'));
  plan.onError = scope.optionalRoutes(flow.defaults?.on_error, top.at('defaults').at('on_error'));
  buildFile(scope, STOCK_ASKING);
  for (const state of Object.values(plan.states)) {
    for (const field of fieldsOf(state)) field.sensitive = plan.slots[field.slot]?.sensitive === true;
    if (state.kind === 'collect' && state.talk) checkGuidedSecrets(state, draft.stateSpots.get(state.name));
  }
  markUrgentStates(plan);
  return draft;
}

function markUrgentStates(plan: Plan): void {
  const ordinary = plan.interrupts.filter(({ urgent }) => !urgent);
  if (ordinary.length === plan.interrupts.length) return;
  const states = Object.values(plan.states);
  const reached = reachable(entriesOf(plan), successorsIn(plan, ordinary));
  for (const state of states) if (!reached.has(state.name)) state.onlyWhenUrgent = true;

  const passed = states.flatMap(({ kind, name }) =>
    kind === 'say' || kind === 'do' || !reached.has(name) ? name : [],
  );
  const transfers = passed.filter((name) => isTransferTool(toolRunBy(plan.states[name])));
  const before = reachable(transfers, reversed(passed, successorsIn(plan)));
  for (const state of states) if (before.has(state.name)) state.beforeTransfer = true;
}

function buildFile(scope: Scope, inherited: Asking): void {
  const { flow, draft } = scope;
  for (const [name, slot] of flow.slots ?? []) {
    const spot = flow.$.at('slots').at(name);
    const { initial, input, sensitive } = slot ?? {};
    declareSlot(draft, name, { shape: slot && shapeOf(slot), initial, input, sensitive }, spot);
  }
  for (const [index, path] of flow.files?.entries() ?? []) {
    const spot = flow.$.at('files').at(index);
    draft.files.push({ file: scope.path(path, spot), place: spot.place });
  }
  declareTools(scope);
  declareContent(scope);
  declareInterrupts(scope);
  declareAfterCall(scope);
  const defaults = flow.defaults ? buildAsking(scope, flow.defaults, inherited) : inherited;
  const states = flow.$.at('states');
  if (flow.states?.size === 0) states.error('missing-key', '"states" is empty. Add a state, and name it in "start".');
  for (const name of flow.states?.keys() ?? []) {
    if (draft.stateSpots.size >= MAX_STATES) {
      states.at(name).refuse('limit', `The flow has more than ${MAX_STATES} states, subflows included. Split it.`);
    }
    const subflow = buildState(scope, name, states.at(name), defaults);
    if (subflow) inline(scope, name, subflow, defaults);
  }
}

function declareInterrupts(scope: Scope): void {
  const entries = [...(scope.flow.interrupts ?? [])].map(([name, written]) => {
    const spot = scope.flow.$.at('interrupts').at(name);
    const { judge, to, resume = false, repeat = false, urgent } = written ?? {};
    if (written && spot.has('to') === repeat)
      spot.error('missing-key', `${spot.name} needs "to" or "repeat: true", not both.`);
    if (resume && repeat) spot.at('resume').error('invalid-value', '"resume" goes with "to". Remove it.');
    if (urgent && repeat) spot.at('urgent').error('invalid-value', '"urgent" goes with "to". Remove it.');
    const phrasing: Interrupt = {
      ...phrasingOf(name, written),
      judge,
      to: repeat ? undefined : scope.target(to, spot.at('to')),
      resume,
      repeat,
      ...(urgent && { urgent }),
    };
    return { phrasing, spot };
  });
  checkPhrasings(entries);
  for (const { phrasing } of entries) {
    const name = scope.fullName(phrasing.name);
    const aliases = scope.inlining ? [phrasing.name, ...phrasing.aliases] : phrasing.aliases;
    scope.interrupts.set(phrasing.name, name);
    scope.draft.plan.interrupts.push({ ...phrasing, name, aliases });
  }
}

function declareAfterCall(scope: Scope): void {
  const { afterCall } = scope.draft.plan;
  const roots = [...TEMPLATE_ROOTS, 'outcome'];
  for (const written of scope.flow.after_call ?? []) {
    const { $ } = written;
    if ($.has('do') === $.has('flow')) $.error('missing-key', `${$.name} needs one of "do" and "flow".`);
    // A subflow that is used twice still defers its work once.
    if (scope.inlining && afterCall.some(({ place }) => place.file === $.file && place.line === $.line)) continue;
    const condition = written.if && scope.expression(written.if, $.at('if'), { roots });
    afterCall.push({ ...buildWork(scope, written, 'after_call', roots), if: condition, place: $.place });
  }
}

/** The subflow's own state stays, as a silent branch to its first state, so routes and `visits` can name it. */
function inline(parent: Scope, localName: string, written: Subflow, defaults: Asking): void {
  const { $ } = written;
  const name = parent.fullName(localName);
  const exits = new Map(
    [...(written.exits ?? [])].map(([o, routes]) => [o, parent.routes(routes, $.at('exits').at(o))]),
  );
  const inlining: Inlining = { parent, name, state: written, exits, outcomes: new Set() };
  const top = written.flow === undefined ? undefined : openSubflow(parent, written.flow, $.at('flow'));
  const flow = top && read(flowSchema, top);
  const scope = flow && new Scope(parent.project, parent.draft, flow, inlining);
  const next = scope
    ? [{ to: scope.target(flow.start, flow.$.at('start')) }]
    : [{ to: NOWHERE }, ...exits.values()].flat();
  addState(parent, localName, written, { kind: 'say', bargeIn: true, next }).subflow = name;
  if (!scope) return;
  for (const spot of [flow.$.at('on_machine'), flow.$.at('defaults').at('on_error')]) {
    if (spot.tree) spot.warn('ignored-key', `${spot.name} has no effect in a subflow. Move it to the main flow.`);
  }
  buildFile(scope, { ...defaults, onGiveUp: exits.get(GAVE_UP) ?? defaults.onGiveUp });
  if (written.exits) checkExits(inlining, $.at('exits'));
}

function openSubflow(parent: Scope, reference: string, spot: Spot): Spot | undefined {
  const file = withoutDot(parent.path(reference, spot));
  for (let outer: Scope | undefined = parent; outer; outer = outer.inlining?.parent) {
    if (outer.flow.$.file !== file) continue;
    spot.error('subflow-cycle', `${quote(reference)} would be inlined inside itself. Loop with "exits" instead.`);
    return undefined;
  }
  const top = parent.project.open(file, spot);
  if (!top || !isPlaybook(top)) return top;
  spot.error(
    'invalid-value',
    `${quote(reference)} is a Playbook, which cannot be a subflow. Use "guidance" on a Collect.`,
  );
  return undefined;
}

function checkExits({ exits, outcomes }: Inlining, spot: Spot): void {
  const unmapped = [...outcomes].filter((outcome) => !exits.has(outcome));
  for (const outcome of unmapped) {
    spot.error('unmapped-exit', `The subflow can end as ${quote(outcome)}. Add "${outcome}: STATE" to "exits".`);
  }
  for (const outcome of exits.keys()) {
    if (outcomes.has(outcome) || outcome === GAVE_UP) continue;
    spot.at(outcome).warn('unused-exit', `The subflow never ends as ${quote(outcome)}. ${suggest(outcome, outcomes)}`);
  }
}
