import type { PlanState } from '../plan/plan.js';
import { onlyPlaceOf } from '../tools/built-ins.js';
import type { Draft, FlowUse, Project } from './draft.js';
import { buildFlow } from './flow.js';
import { withoutDot } from './paths.js';
import { quote, suggest } from './problem.js';
import { declareSlot, slotOf } from './slots.js';

interface Link {
  from: Draft;
  use: FlowUse;
  to: Draft;
}

/** Builds every flow that the root starts, at any depth, into its `flows`. Gives them all, the root first. */
export function linkFlows(project: Project, root: Draft): Draft[] {
  const byKey = new Map<string, Draft | undefined>();
  const drafts = [root];
  const links: Link[] = [];
  for (const from of drafts) {
    for (const use of from.flowUses) {
      if (!byKey.has(use.key)) {
        const top = project.open(withoutDot(use.key), use.spot);
        const built = top && buildFlow(project, top, from.plan);
        byKey.set(use.key, built);
        if (built) drafts.push(built);
        if (built) root.plan.flows[use.key] = built.plan;
      }
      const to = byKey.get(use.key);
      if (to) links.push({ from, use, to });
    }
  }
  const deferred = links.filter(({ use }) => use.how === 'defer');
  inheritSlots(deferred);
  const deferredDrafts = new Set(deferred.map(({ to }) => to));
  for (const draft of drafts) decideCaller(draft, deferredDrafts.has(draft));
  for (const link of links) (link.use.how === 'defer' ? checkDeferred : checkCallback)(link);
  return drafts;
}

/** A deferred flow gets the slots of every flow that starts it, and those that `with` gives it. */
function inheritSlots(links: Link[]): void {
  for (const { use, to } of links) for (const slot of use.gives) declareSlot(to, slot, {}, use.spot);
  const count = () => links.reduce((sum, { to }) => sum + Object.keys(to.plan.slots).length, 0);
  for (let before = -1; before !== count(); ) {
    before = count();
    for (const { from, use, to } of links) {
      for (const [slot, { shape, sensitive }] of Object.entries(from.plan.slots)) {
        declareSlot(to, slot, { shape: slotOf(to, slot)?.shape ?? shape, sensitive }, use.spot);
      }
    }
  }
}

function talks(state: PlanState): boolean {
  if (state.kind === 'do') return 'tool' in state.work && onlyPlaceOf(state.work.tool) === 'call';
  return state.kind === 'choose' || state.kind === 'collect' || (state.kind === 'say' && state.say !== undefined);
}

/** A goodbye or a hold line alone implies a caller, unless the flow plainly has none. */
function decideCaller({ plan, toolUses, stateSpots }: Draft, isDeferred: boolean): void {
  const states = Object.values(plan.states);
  const talker = states.find(talks);
  const callerless = toolUses.filter(({ tool, when }) => when === 'now' && onlyPlaceOf(tool) === 'action');
  const asides = states.filter((state) => (state.kind === 'end' && state.say) || (state.kind === 'do' && state.hold));
  plan.needsCaller =
    talker !== undefined || plan.talk !== undefined || (asides.length > 0 && !isDeferred && callerless.length === 0);
  for (const { spot, tool } of talker ? callerless : []) {
    const fix = 'Add "defer: true", or move it to a flow of only Do, End and silent branches.';
    const cause = `"${tool}" cannot run while a caller waits, and "${talker?.name}" talks to one.`;
    spot.at('do').error('needs-no-caller', `${cause} ${fix}`);
  }
  for (const { name } of plan.needsCaller ? [] : asides) {
    stateSpots.get(name)?.warn('ignored-key', `This flow has no caller, so nobody hears what "${name}" says.`);
  }
}

function checkDeferred({ use: { spot, key }, to }: Link): void {
  const talker = Object.values(to.plan.states).find(talks);
  if (!talker) return;
  const cause = `${quote(key)} runs after the call, but its state "${talker.name}" needs a caller.`;
  spot.error('needs-caller', `${cause} Keep it to Do, End and silent branches, and reach people with "callback".`);
}

function checkCallback({ use: { spot, key, gives }, to }: Link): void {
  if (!to.plan.needsCaller) {
    spot.error('needs-caller', `${quote(key)} says nothing to the person called. Give it a Say, Choose or Collect.`);
  }
  for (const name of gives) {
    const slot = slotOf(to, name);
    const fix = suggest(name, Object.keys(to.plan.slots), `Or declare it there: slots: { ${name}: { input: true } }.`);
    if (slot) slot.input = true;
    else spot.error('undeclared-name', `${quote(key)} has no slot ${quote(name)} to take as an input. ${fix}`);
  }
}
