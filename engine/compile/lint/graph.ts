import { cyclesAmong, type Edge, edgesOf, entriesOf, reachable, reversed, targets } from '../../analysis/edges.js';
import type { CollectState, PlanState } from '../../plan/plan.js';
import { isTransferTool, onlyPlaceOf } from '../../tools/built-ins.js';
import { type Draft, NOWHERE, toolRunBy } from '../draft.js';

interface Graph {
  draft: Draft;
  states: Map<string, PlanState>;
  edges(state: string): Edge[];
}

const NAMES_IN_A_MESSAGE = 8;

/** Checks where calls can go: that each state can be entered and left, and that no loop spins. */
export function checkGraph(draft: Draft): void {
  const states = new Map(Object.entries(draft.plan.states));
  const edges = new Map([...states].map(([name, state]) => [name, edgesOf(state, draft.plan.interrupts)]));
  const graph: Graph = { draft, states, edges: (state) => edges.get(state) ?? [] };
  checkReach(graph, checkSpinning(graph));
  if (!draft.asksWhenFilled) checkStaleSlots(graph);
}

/** An End, a transfer, or a detour's last Say, which goes back to wherever the call was. */
const isWayOut = (state: PlanState) =>
  state.kind === 'end' || isTransferTool(toolRunBy(state)) || (state.kind === 'say' && state.next.length === 0);

function checkReach({ draft, states, edges }: Graph, spinning: Set<string>): void {
  const { plan, stateSpots } = draft;
  const names = [...states.keys()];
  const successors = (state: string) => targets(edges(state));
  const entered = reachable(entriesOf(plan), successors);
  const ends = [...states.values()]
    .filter((state) => isWayOut(state) || successors(state.name).includes(NOWHERE))
    .map(({ name }) => name);
  const ending = reachable(ends, reversed(names, successors));
  for (const [name, { subflow }] of states) {
    const spot = stateSpots.get(name);
    if (!entered.has(name)) {
      const withinUnreached = subflow !== undefined && subflow !== name && !entered.has(subflow);
      if (plan.start === NOWHERE || withinUnreached) continue;
      spot?.warn('unreachable-state', `No call can reach "${name}". Route to it, or remove it.`);
    } else if (!ending.has(name) && !spinning.has(name)) {
      const fix = 'Add a route or an interrupt that leads to one.';
      spot?.warn('no-end', `No End can be reached from "${name}", so a caller can only hang up or give up. ${fix}`);
    }
  }
}

function waits(state: PlanState): boolean {
  return state.kind === 'collect' || onlyPlaceOf(toolRunBy(state)) !== undefined;
}

/** Gives the states of the loops that it reported as errors. */
function checkSpinning({ draft, states, edges }: Graph): Set<string> {
  const names = [...states.values()].filter((state) => !waits(state)).map(({ name }) => name);
  const unattended = (state: string) => edges(state).filter(({ kind }) => kind === 'next' || kind === 'failure');
  const certain = (state: string) => {
    const next = edges(state).filter(({ kind }) => kind === 'next');
    return states.get(state)?.kind !== 'choose' && new Set(targets(next)).size === 1 ? targets(next) : [];
  };
  const endless = new Set(cyclesAmong(names, certain).flatMap((cycle) => [...cycle]));
  const spinning = new Set<string>();
  for (const cycle of cyclesAmong(names, (state) => targets(unattended(state)))) {
    const members = [...cycle];
    const all = members.flatMap(unattended);
    const acts = members.some((name) => states.get(name)?.kind === 'do');
    const writes = all.some(({ to, set, clear }) => cycle.has(to) && (set ?? clear));
    const conditions = all.flatMap((edge) => edge.if ?? []).join(' ');
    const mayChange = /\bvisits\b/.test(conditions) || ((acts || writes) && conditions !== '');
    const doomed =
      members.some((name) => endless.has(name)) || (!acts && (!mayChange || all.every(({ to }) => cycle.has(to))));
    if (mayChange && !doomed) continue;
    const listed = members.slice(0, NAMES_IN_A_MESSAGE).join(', ') + (members.length > NAMES_IN_A_MESSAGE ? ', …' : '');
    const message =
      `The loop through ${listed} never waits for the caller, and nothing in it counts its rounds. ` +
      `Put a Choose or Collect in it, or leave it with a route such as "if: visits.${members[0]} > 2".`;
    draft.stateSpots.get(members[0] ?? '')?.[doomed ? 'error' : 'warn']('endless-loop', message);
    if (doomed) for (const name of members) spinning.add(name);
  }
  return spinning;
}

/** A Collect asks only for empty slots, so one that is entered again with its slots full is passed in silence. */
function checkStaleSlots({ draft, states, edges }: Graph): void {
  const onward = (state: string) => edges(state).filter(({ kind }) => kind !== 'interrupt' && kind !== 'give_up');
  const emptied = new Set(draft.cleared.map(({ slot }) => slot));
  for (const [name, state] of states) {
    for (const { set } of onward(name)) for (const slot of Object.keys(set ?? {})) emptied.add(slot);
    if (state.kind === 'collect' && state.fresh) for (const { slot } of state.fields) emptied.add(slot);
  }
  const returnsFull = ({ name, fields }: CollectState, cycle: Set<string>): boolean => {
    const slots = fields.map(({ slot }) => slot);
    if (!slots.some((slot) => emptied.has(slot))) return true;
    const keeping = (from: string) => {
      const state = states.get(from);
      if (state?.kind === 'collect' && state.fresh && state.fields.some(({ slot }) => slots.includes(slot))) return [];
      const keeps = ({ to, clear, set }: Edge) =>
        cycle.has(to) && !slots.some((slot) => clear?.includes(slot) || (set && Object.hasOwn(set, slot)));
      return targets(onward(from).filter(keeps));
    };
    return reachable(keeping(name), keeping).has(name);
  };
  for (const cycle of cyclesAmong([...states.keys()], (state) => targets(onward(state)))) {
    for (const name of cycle) {
      const [state, spot] = [states.get(name), draft.stateSpots.get(name)];
      if (state?.kind !== 'collect' || state.fields.length === 0 || spot?.has('fresh') || !returnsFull(state, cycle))
        continue;
      const message = `A call can come back to "${name}" with its slots still filled, and it would then ask nothing.`;
      const fix = 'Add "fresh: true", or "clear" on the way back. If that is what you want, write "fresh: false".';
      spot?.warn('stale-slots', `${message} ${fix}`);
    }
  }
}
