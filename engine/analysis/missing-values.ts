import type { CallState } from '../call/state.js';
import { stringsIn } from '../json.js';
import type { Plan, PlanState } from '../plan/plan.js';
import { fieldsOf, isTalking } from '../plan/talk.js';
import { type Reading, readsOf } from '../templates/inspect.js';
import { type Edge, edgesOf, entriesOf, reachable, targets } from './edges.js';

/** Names are as templates write them: `slots.zip`, `results.lookup`, `errors.lookup`. */
interface StateValues {
  reads: [name: string, reading: Reading][];
  /** Set by the state itself before it reads them. */
  fills: string[];
  edges: (Edge & { sets: string[] })[];
}

/** A Talker's guidance is left out: a model words its way round what is missing. */
function templatesOf(plan: Plan, state: PlanState): unknown[] {
  if (state.kind === 'say') return [state.say?.text];
  if (state.kind === 'end') return [state.say?.text, state.talk?.verbatim?.text];
  if (state.kind === 'do') {
    const tool = 'tool' in state.work ? plan.tools[state.work.tool] : undefined;
    const request = tool?.kind === 'http' ? [tool.url, ...Object.values(tool.headers)] : [];
    return [state.hold?.text, ...stringsIn(state.work.with), ...request];
  }
  const reprompts = state.reprompts.map(({ text }) => text);
  if (state.kind === 'choose') {
    const { list } = state;
    return [state.prompt.text, ...reprompts, list && `{{ ${list.from} }}`, list?.label, list?.itemPrompt];
  }
  const fields = state.fields.flatMap(({ ask, confirm, valid }) => [ask?.text, confirm, valid?.otherwise]);
  return [...fields, ...reprompts, state.review, state.talk?.verbatim?.text];
}

function filledBy(plan: Plan, state: PlanState): string[] {
  const fields = fieldsOf(state).map(({ slot }) => `slots.${slot}`);
  const steps = isTalking(state) ? state.talk.steps : [];
  const stored = steps.flatMap(({ tool }) => {
    const { storeAs = tool, slotUpdates = {} } = plan.stepTools?.[tool] ?? {};
    return [`results.${storeAs}`, ...Object.keys(slotUpdates).map((slot) => `slots.${slot}`)];
  });
  return [...fields, ...stored];
}

function valuesOf(plan: Plan, state: PlanState): StateValues {
  const edges = edgesOf(state, plan.interrupts);
  const filled = filledBy(plan, state);
  const onward = ({ kind }: Edge) => kind !== 'interrupt' && kind !== 'give_up';
  const validIfs = fieldsOf(state).map(({ valid }) => valid?.if);
  // In a Python condition, an empty slot is an ordinary case.
  const conditions = (
    plan.conditionLanguage === 'python' ? [] : [...edges.map((edge) => edge.if), ...validIfs]
  ).flatMap((condition) => (condition === undefined ? [] : [...readsOf(`{% if ${condition} %}{% endif %}`)]));
  const templates = [...templatesOf(plan, state), ...edges.flatMap(({ set }) => stringsIn(set))];
  const own = state.kind === 'do' ? [`results.${state.name}`, `errors.${state.name}`] : [];
  const picked = state.kind === 'choose' && state.list ? [`slots.${state.list.into}`] : [];
  const setOn = (edge: Edge) => [
    ...Object.keys(edge.set ?? {}).map((slot) => `slots.${slot}`),
    // Past a condition on a value, the flow has taken its own way for when it is missing.
    ...(onward(edge) ? [...filled, ...conditions.map(([name]) => name)] : []),
    ...(edge.kind === 'option' ? picked : []),
    ...(edge.kind === 'next' ? own.slice(0, 1) : edge.kind === 'failure' ? own.slice(1) : []),
  ];
  return {
    reads: [...conditions, ...templates.flatMap((text) => (typeof text === 'string' ? [...readsOf(text)] : []))],
    fills: [...filled, ...own, ...picked],
    edges: edges.map((edge) => ({ ...edge, sets: setOn(edge) })),
  };
}

function lacks(plan: Plan, { slots, results, errors, visit }: CallState, name: string): boolean {
  const root = name.slice(0, name.indexOf('.'));
  const key = name.slice(root.length + 1);
  if (root === 'results' || root === 'errors') return !Object.hasOwn(root === 'results' ? results : errors, key);
  const isOptional = (state: PlanState) => fieldsOf(state).some(({ slot, required }) => slot === key && !required);
  // A value that has not been read back is emptied when the call leaves its state.
  const empty = root === 'slots' && ((slots[key] ?? null) === null || visit.unconfirmed.includes(key));
  return empty && !Object.values(plan.states).some(isOptional);
}

/**
 * A value that a call sent to `target` would read before anything could set it, if there is one. A read that the flow's
 * own paths can reach without the value is the author's choice, unless the call would be sure to say or send a blank.
 */
export function missingValue(plan: Plan, call: CallState, target: string): { name: string; state: string } | undefined {
  const states = new Map(Object.values(plan.states).map((state) => [state.name, valuesOf(plan, state)]));
  const edges = (state: string) => states.get(state)?.edges ?? [];
  const reachedWithout = (name: string, from: string[]) =>
    reachable(from, (state) => targets(edges(state).filter(({ sets }) => !sets.includes(name))));
  const certainWithout = (name: string) =>
    reachable([target], (state) => {
      const onward = edges(state).filter(({ kind }) => kind === 'next' || kind === 'option');
      return onward.length === 1 ? targets(onward.filter(({ sets }) => !sets.includes(name))) : [];
    });
  const entries = entriesOf(plan);

  function firstReader(name: string): string | undefined {
    const slot = name.startsWith('slots.') ? name.slice('slots.'.length) : '';
    const clearing = [...states.keys()].flatMap(edges).filter(({ clear }) => clear?.includes(slot));
    const usual = reachedWithout(name, [...entries, ...targets(clearing.filter(({ sets }) => !sets.includes(name)))]);
    const certain = certainWithout(name);
    // Of anything but a yes or no, truth is presence.
    const harmless = plan.slots[slot]?.shape?.type === 'yes_no' ? ['provided_for'] : ['provided_for', 'truth'];
    return [...reachedWithout(name, [target])].find((state) => {
      const { reads = [], fills = [] } = states.get(state) ?? {};
      const readings = reads.flatMap(([read, reading]) => (read === name && !fills.includes(name) ? [reading] : []));
      if (!usual.has(state)) return readings.some((reading) => !harmless.includes(reading));
      return certain.has(state) && readings.length > 0 && readings.every((reading) => reading === 'used');
    });
  }

  const ahead = [...reachable([target], (state) => targets(edges(state)))];
  for (const name of new Set(ahead.flatMap((state) => states.get(state)?.reads.map(([name]) => name) ?? []))) {
    const state = lacks(plan, call, name) ? firstReader(name) : undefined;
    if (state !== undefined) return { name, state };
  }
  return undefined;
}
