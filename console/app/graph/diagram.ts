import type { Plan, PlanState, Route } from '../../../engine/plan.js';
import { words } from '../ui/format.js';

/** Where interrupts leave from, so that each is drawn once. No state can have this name. */
export const ANYWHERE = '*';

export interface DiagramNode {
  id: string;
  kind: PlanState['kind'] | 'subflow' | 'anywhere';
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

interface Exit {
  to: string;
  label: string;
  aside: boolean;
}

export const edgeId = (from: string, to: string): string => JSON.stringify([from, to]);

const isSilent = (state: PlanState | undefined) => state?.kind === 'say' && !state.say;

function detailOf(state: PlanState): string {
  switch (state.kind) {
    case 'say':
      return state.say?.text ?? '';
    case 'choose':
      return state.prompt.text;
    case 'collect':
      return state.fields.map(({ label }) => label).join(', ');
    case 'do':
      return `${'tool' in state.work ? state.work.tool : state.work.flow}${state.defer ? ', after the call' : ''}`;
    case 'end':
      return words(state.outcome);
  }
}

function routeExits(routes: Route[] | undefined, label = '', aside = false): Exit[] {
  return (routes ?? []).map((route) => ({ to: route.to, label: label || (route.if ?? ''), aside }));
}

function exitsOf(state: PlanState): Exit[] {
  if (state.kind === 'end') return [];
  if (state.kind === 'do') return [...routeExits(state.next), ...routeExits(state.onFailure, 'fails', true)];
  if (state.kind !== 'choose') return routeExits(state.next);
  return [
    ...state.options.map(({ to, key, name }) => ({ to, label: key ?? words(name), aside: false })),
    ...routeExits(state.list?.next, 'an item'),
    ...routeExits(state.list?.onEmpty, 'none', true),
  ];
}

/** Each state's exits. A give-up path that every question shares is drawn once, with the interrupts. */
function allExits(plan: Plan): Map<string, Exit[]> {
  const states = Object.values(plan.states);
  const giveUps = new Map(
    states.flatMap((state) =>
      'attempts' in state ? [[state.name, routeExits(state.onGiveUp, 'gives up', true)]] : [],
    ),
  );
  const shared = giveUps.size > 1 && new Set([...giveUps.values()].map((exits) => JSON.stringify(exits))).size === 1;
  const exits = new Map(
    states.map((state) => [state.name, [...exitsOf(state), ...(shared ? [] : (giveUps.get(state.name) ?? []))]]),
  );
  return exits.set(ANYWHERE, [
    ...plan.interrupts.flatMap(({ to, key, name }) => (to ? [{ to, label: key ?? words(name), aside: true }] : [])),
    ...(shared ? ([...giveUps.values()][0] ?? []) : []),
    ...routeExits(plan.onError, 'error', true),
    ...(plan.onMachine ? [{ to: plan.onMachine, label: 'voicemail', aside: true }] : []),
  ]);
}

/** One node for each thing that a caller experiences. Subflows are one node each, except those in `unfolded`. */
export function diagramOf(plan: Plan, unfolded: ReadonlySet<string>): Diagram {
  const states = Object.values(plan.states);
  const subflows = new Set(states.map(({ subflow }) => subflow));
  const exits = allExits(plan);

  function nodeOf(name: string): string | undefined {
    let node = plan.states[name] && !isSilent(plan.states[name]) ? name : undefined;
    for (let at: string | undefined = name; at !== undefined; at = plan.states[at]?.subflow) {
      if (subflows.has(at) && !unfolded.has(at)) node = at;
    }
    return node;
  }

  /** Follows an exit through silent branches to what the caller meets next. */
  function landings(exit: Exit, passed: Set<string>): Exit[] {
    const node = nodeOf(exit.to);
    if (node) return [{ ...exit, to: node }];
    if (passed.has(exit.to)) return [];
    passed.add(exit.to);
    return (exits.get(exit.to) ?? []).flatMap((next) =>
      landings({ ...exit, to: next.to, label: exit.label || next.label }, passed),
    );
  }

  const merged = new Map<string, DiagramEdge & { labels: Set<string> }>();
  for (const [name, own] of exits) {
    const from = name === ANYWHERE ? name : nodeOf(name);
    if (!from) continue;
    for (const { to, label, aside } of own.flatMap((exit) => landings(exit, new Set()))) {
      if (to === from && subflows.has(from)) continue;
      const id = edgeId(from, to);
      const edge = merged.get(id) ?? { id, from, to, label: '', aside, labels: new Set<string>() };
      if (label) edge.labels.add(label);
      merged.set(id, { ...edge, aside: edge.aside && aside, label: [...edge.labels].join(', ') });
    }
  }

  // The layout follows this order, so it starts where a call does.
  const first = landings({ to: plan.start, label: '', aside: false }, new Set()).map(({ to }) => to);
  const shown = [...new Set([...first, ...states.map(({ name }) => nodeOf(name))])];
  const nodes = shown.flatMap((id): DiagramNode[] => {
    const state = id === undefined ? undefined : plan.states[id];
    if (!state) return [];
    if (!subflows.has(state.name)) return [{ id: state.name, kind: state.kind, detail: detailOf(state) }];
    return [{ id: state.name, kind: 'subflow', detail: 'Subflow: open to unfold' }];
  });
  const edges = [...merged.values()];
  if (edges.some(({ from }) => from === ANYWHERE)) nodes.push({ id: ANYWHERE, kind: 'anywhere', detail: '' });
  return { nodes, edges, nodeOf };
}
