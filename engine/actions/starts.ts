import { reachable } from '../analysis/edges.js';
import type { DeferredAction, Job, JobResult, ToolJob } from '../call/job.js';
import { brokeOff, describeEnding } from '../call/outcomes.js';
import type { CallStart, CallState } from '../call/state.js';
import { type JsonObject, mapValues, pickBy } from '../json.js';
import type { Plan } from '../plan/plan.js';
import { planOf } from '../step.js';
import { failed } from '../tools/attempts.js';
import { builtIn } from '../tools/built-ins.js';
import type { Setting } from '../tools/parameters.js';
import type { ActionRequest } from './messages.js';

/** A deferred flow is bounded by its action's deadline, which a retry renews, and not by a call's length. */
const NO_LIMIT_MS = 100 * 365 * 86_400_000;

/** The start of a deferred flow. Its `call` is the one that deferred it, so templates see who called. */
export function actionStart(origin: CallStart, action: DeferredAction & { flow: string }, now: number): CallStart {
  return {
    ...origin,
    flow: action.flow,
    call: { ...origin.call, transport: 'none' },
    startedAt: now,
    slots: { ...action.slots, ...action.args },
    detectsMachine: false,
    maxDurationMs: NO_LIMIT_MS,
  };
}

type Identity = Pick<ActionRequest, 'id' | 'origin'>;

/** An action's id begins with its call's, as every idempotency key does. The rest serves as a job's id. */
const jobIdOf = ({ id, origin }: Identity): string => id.slice(origin.call.id.length + 1);

/** The job of an action that is one tool. */
export function onlyJobOf(
  of: Identity,
  action: DeferredAction & { tool: string },
  now: number,
  deadlineAt: number,
): ToolJob {
  const { tool, args, scope, promisedBy: visit } = action;
  return { kind: 'tool', tool, args, scope, id: jobIdOf(of), visit, startedAt: now, deadlineAt };
}

/** A deferred flow's job under the action's id, so that its keys differ from those of the call and of other actions. */
export function stepOf(of: Identity, job: Job, deadlineAt: number): Job {
  const own = (id: string) => `${jobIdOf(of)}-${id}`;
  return { ...job, id: own(job.id), repeats: job.repeats && own(job.repeats), deadlineAt };
}

/** The result of a deferred flow whose last step did not fail. */
export function flowResult({ outcome, explanation, slots, visit }: CallState): JobResult {
  const stopped = `The flow was stopped in ${visit.state}: it passed its "deadline", or took too many steps for one run.`;
  if (outcome === null) return failed(`${stopped} A retry goes on from there.`, 'deadline');
  if (brokeOff(outcome)) return failed(`The flow ended as ${describeEnding({ outcome, explanation })}`, outcome);
  return { status: 'ok', value: { outcome, slots } };
}

/** Hours come with their zone, from the first that has any: the flow that asks, the flow that it calls, the root. */
export function settingOf(start: CallStart, args: JsonObject, now: number): Setting {
  const asking = planOf(start);
  const candidates = [asking, start.plan.flows[String(args.flow)], start.plan];
  const { hours, timezone } = candidates.find((plan) => plan?.hours) ?? asking;
  return { language: asking.language, hours, timezone, now };
}

const phoneSlotsOf = (plan: Plan) => pickBy(plan.slots, ({ shape }) => shape?.type === 'phone');

/** What the flow's `phone` slots hold. */
export function numbersLeft(start: CallStart, slots: JsonObject): string[] {
  const given = Object.keys(phoneSlotsOf(planOf(start))).map((name) => slots[name]);
  return given.filter((number) => typeof number === 'string');
}

/** The other party's number, else the first that they left. */
export function callerOf(start: CallStart, slots: JsonObject): string | null {
  const { direction, from, to } = start.call;
  return (direction === 'inbound' ? from : to) ?? numbersLeft(start, slots)[0] ?? null;
}

function flowStartedBy(work: { tool: string } | { flow: string }, args: JsonObject): string[] {
  if ('flow' in work) return [work.flow];
  return builtIn(work.tool)?.startsFlow ? [String(args.flow)] : [];
}

function flowsStartedBy(plan: Plan | undefined): string[] {
  const dos = Object.values(plan?.states ?? {}).flatMap((state) => (state.kind === 'do' ? [state.work] : []));
  return [...dos, ...(plan?.afterCall ?? [])].flatMap((work) => flowStartedBy(work, work.with));
}

/** What is left of the flow that deferred an action: its name, hours and zone, these tools, and where numbers are kept. */
function outline(plan: Plan, tools: string[]): Plan {
  const { format, name, version, start, language, timezone, hours, needsCaller } = plan;
  return {
    ...{ format, name, version, start, language, timezone, hours, needsCaller },
    ...{ states: {}, interrupts: [], content: {}, afterCall: [], flows: {} },
    slots: phoneSlotsOf(plan),
    tools: pickBy(plan.tools, (_spec, tool) => tools.includes(tool)),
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
  const needed = pickBy(plan.flows, (_flow, key) => run.has(key) || key === deferring);
  const flows = mapValues(needed, (flow, key) => (run.has(key) ? flow : outline(flow, tools)));
  return { ...start, plan: { ...outline(plan, tools), flows }, content: run.size > 0 ? start.content : {}, slots: {} };
}
