import { reachable } from '../analysis/edges.js';
import type { DeferredAction } from '../call/job.js';
import type { CallStart } from '../call/state.js';
import type { JsonObject } from '../json.js';
import type { Plan } from '../plan/plan.js';
import { builtIn } from '../tools/built-ins.js';

const only = <T>(all: Record<string, T>, keeps: (name: string, item: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(all).filter(([name, item]) => keeps(name, item)));

function flowStartedBy(work: { tool: string } | { flow: string }, args: JsonObject): string[] {
  if ('flow' in work) return [work.flow];
  return builtIn(work.tool)?.startsFlow ? [String(args.flow)] : [];
}

function flowsStartedBy(plan: Plan | undefined): string[] {
  const dos = Object.values(plan?.states ?? {}).flatMap((state) => (state.kind === 'do' ? [state.work] : []));
  return [...dos, ...(plan?.afterCall ?? [])].flatMap((work) => flowStartedBy(work, work.with));
}

/** What is left of the flow that made a promise: its name, hours and zone, these tools, and where numbers are kept. */
function outline(plan: Plan, tools: string[]): Plan {
  const { format, name, version, start, language, timezone, hours, needsCaller } = plan;
  return {
    ...{ format, name, version, start, language, timezone, hours, needsCaller },
    ...{ states: {}, interrupts: [], content: {}, afterCall: [], flows: {} },
    slots: only(plan.slots, (_name, { shape }) => shape?.type === 'phone'),
    tools: only(plan.tools, (tool) => tools.includes(tool)),
  };
}

/** A call's start with only what these actions can use. They may wait for days, and each has its own copy. */
export function originFor(start: CallStart, actions: DeferredAction[]): CallStart {
  const { plan, flow: deferring } = start;
  const tools = actions.flatMap((action) => ('tool' in action ? [action.tool] : []));
  const run = reachable(
    actions.flatMap((action) => flowStartedBy(action, action.args)),
    (flow) => flowsStartedBy(plan.flows[flow]),
  );
  const flows = Object.entries(only(plan.flows, (key) => run.has(key) || key === deferring)).map(([key, flow]) => [
    key,
    run.has(key) ? flow : outline(flow, tools),
  ]);
  return {
    ...start,
    plan: { ...outline(plan, tools), flows: Object.fromEntries(flows) },
    content: run.size > 0 ? start.content : {},
    slots: {},
  };
}
