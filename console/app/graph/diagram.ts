import type { Plan, PlanState, Route, Talk } from '../../../engine/plan/plan.js';
import { handlerRoutes, stepTargets } from '../../../engine/plan/talk.js';
import { words } from '../ui/format.js';

export interface DiagramNode {
  id: string;
  kind: PlanState['kind'] | 'subflow';
  detail: string;
}

export interface DiagramEdge {
  id: string;
  from: string;
  to: string;
  label: string;
  /** A failure or an interrupt, rather than the way a call is meant to go. */
  aside: boolean;
}

export interface Diagram {
  nodes: DiagramNode[];
  edges: DiagramEdge[];
  /** The node that shows a state. A silent branch has none, unless it is folded into a subflow. */
  nodeOf(state: string): string | undefined;
}

type Exit = Pick<DiagramEdge, 'to' | 'label' | 'aside'>;

export const edgeId = (from: string, to: string): string => JSON.stringify([from, to]);

const isSilent = (state: PlanState | undefined) => state?.kind === 'say' && !state.say;

/** A template as a glance can take it in: its words, and the names of what fills it. */
const gist = (template = ''): string =>
  template
    .replace(/\{%.*?%\}/gs, '')
    .replace(/\{\{\s*(.*?)\s*\}\}/gs, '‹$1›')
    .replace(/\s+/g, ' ')
    .trim();

/** "1–4, 9" for the keys 1, 2, 3, 4 and 9. */
function joinLabels(labels: string[]): string {
  const follows = (index: number) =>
    /^\d,\d$/.test(`${labels[index - 1]},${labels[index]}`) && Number(labels[index]) === Number(labels[index - 1]) + 1;
  return labels
    .map((label, index) =>
      index === 0 ? label : !follows(index) ? `, ${label}` : follows(index + 1) ? '' : `–${label}`,
    )
    .join('');
}

function detailOf(state: PlanState): string {
  switch (state.kind) {
    case 'say':
      return gist(state.say?.text);
    case 'choose':
      return gist(state.prompt.text);
    case 'collect':
      return state.fields.map(({ label }) => label).join(', ') || gist(state.talk?.goal);
    case 'do':
      return `${'tool' in state.work ? state.work.tool : state.work.flow}${state.defer ? ', after the call' : ''}`;
    case 'end':
      return words(state.outcome);
  }
}

function routeExits(routes: Route[] | undefined, label = '', aside = false): Exit[] {
  return (routes ?? []).map((route) => ({ to: route.to, label: label || (route.if ?? route.judge ?? ''), aside }));
}

const talkExits = ({ auto, onward, steps, onFailure }: Talk): Exit[] => [
  ...routeExits([auto ?? [], onward ?? []].flat()),
  ...routeExits(stepTargets(steps), 'tool'),
  ...routeExits(onFailure, 'fails', true),
];

function exitsOf(state: PlanState): Exit[] {
  if (state.kind === 'end') return [];
  if (state.kind === 'do') return [...routeExits(state.next), ...routeExits(state.onFailure, 'fails', true)];
  if (state.kind === 'collect' && state.talk) return [...routeExits(state.next), ...talkExits(state.talk)];
  if (state.kind !== 'choose') return routeExits(state.next);
  return [
    ...state.options.map(({ to, key, name }) => ({ to, label: key ?? words(name), aside: false })),
    ...routeExits(state.list?.next, 'an item'),
    ...routeExits(state.list?.onEmpty, 'none', true),
  ];
}

/**
 * Each state's exits. What can happen anywhere (an interrupt, an error) is drawn once, from the first question, and
 * giving up only where nothing else leads: drawn from every state, they would bury the flow.
 */
function allExits(plan: Plan): Map<string, Exit[]> {
  const states = Object.values(plan.states);
  const exits = new Map(states.map((state) => [state.name, exitsOf(state)]));
  const questions = states.filter((state) => 'attempts' in state);
  const hub = questions.find(({ subflow }) => !subflow)?.name ?? plan.start;
  const anywhere = [
    ...plan.interrupts.flatMap(({ to, key, name }) =>
      routeExits(to ? [{ to }] : [], `${key ?? words(name)} anywhere`, true),
    ),
    ...routeExits(plan.onError, 'error', true),
    ...routeExits(plan.onMachine ? [{ to: plan.onMachine }] : [], 'voicemail', true),
    ...routeExits(handlerRoutes(plan), 'event', true),
  ];
  exits.get(hub)?.push(...anywhere.filter(({ to }) => to !== hub));
  const reached = new Set([plan.start, ...[...exits.values()].flat().map(({ to }) => to)]);
  for (const { name, onGiveUp } of questions) {
    for (const exit of routeExits(onGiveUp, 'gives up', true)) {
      if (!reached.has(exit.to)) exits.get(name)?.push(exit);
      reached.add(exit.to);
    }
  }
  return exits;
}

/** One node for each thing that a caller experiences. Subflows are one node each, except those in `unfolded`. */
export function diagramOf(plan: Plan, unfolded: ReadonlySet<string>): Diagram {
  const states = Object.values(plan.states);
  const subflows = new Set(states.map(({ subflow }) => subflow));
  const exits = allExits(plan);

  function nodeOf(name: string): string | undefined {
    // An inlined state is named after each subflow that it is inside, outermost first.
    const enclosing = name.split('.').map((_, index, parts) => parts.slice(0, index + 1).join('.'));
    const folded = enclosing.find((outer) => subflows.has(outer) && !unfolded.has(outer));
    return folded ?? (plan.states[name] && !isSilent(plan.states[name]) ? name : undefined);
  }

  /** Follows an exit through silent branches to what the caller meets next. */
  function destinations(exit: Exit, passed: Set<string>): Exit[] {
    const node = nodeOf(exit.to);
    if (node) return [{ ...exit, to: node }];
    if (passed.has(exit.to)) return [];
    passed.add(exit.to);
    return (exits.get(exit.to) ?? []).flatMap((next) =>
      destinations({ ...exit, to: next.to, label: exit.label || next.label }, passed),
    );
  }

  const merged = new Map<string, DiagramEdge & { labels: Set<string> }>();
  for (const [name, own] of exits) {
    const from = nodeOf(name);
    if (!from) continue;
    for (const { to, label, aside } of own.flatMap((exit) => destinations(exit, new Set()))) {
      if (to === from && subflows.has(from)) continue;
      const id = edgeId(from, to);
      const edge = merged.get(id) ?? { id, from, to, label: '', aside, labels: new Set<string>() };
      if (label) edge.labels.add(label);
      merged.set(id, { ...edge, aside: edge.aside && aside, label: joinLabels([...edge.labels]) });
    }
  }

  // The layout follows this order, so it starts where a call does.
  const first = destinations({ to: plan.start, label: '', aside: false }, new Set()).map(({ to }) => to);
  const shown = [...new Set([...first, ...states.map(({ name }) => nodeOf(name))])];
  const nodes = shown.flatMap((id): DiagramNode[] => {
    const state = id === undefined ? undefined : plan.states[id];
    if (!state) return [];
    if (!subflows.has(state.name)) return [{ id: state.name, kind: state.kind, detail: detailOf(state) }];
    return [{ id: state.name, kind: 'subflow', detail: 'subflow: click to open' }];
  });
  return { nodes, edges: [...merged.values()], nodeOf };
}
