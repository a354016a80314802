import { z } from 'zod';
import type { Database } from '../../adapters/database/topic.js';
import { importUserModule } from '../../adapters/tools/load.js';
import type { ToolRunner } from '../../adapters/tools/runner.js';
import type { Adapter, OpenAdapter, Operation } from '../../adapters/tools/scenario-adapter.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { quote, suggest } from '../../engine/compile/problem.js';
import { own } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { inspectTemplate } from '../../engine/templates/inspect.js';
import { renderText, type Scope } from '../../engine/templates/render.js';
import { failed } from '../../engine/tools/attempts.js';
import { type BuiltInName, isBuiltIn } from '../../engine/tools/built-ins.js';
import { toolRequest } from '../../engine/tools/request.js';
import { runRealTool, timedOut } from '../real-world.js';
import { parseStep, type Step } from '../steps.js';
import type { Caller, World } from '../types.js';
import type { Scenario, ScenarioStep } from './file.js';

/** A line of `events.jsonl`. */
export interface BackendEvent extends Required<Operation> {
  seq: number;
  step: number;
  at: string;
  call_id: string | null;
  /** The request's idempotency key, the same on each retry. */
  operation_id: string | null;
}

/** Where the scenario is, for stamping what the backend does. */
export interface Moment {
  step: number;
  now: number;
  callId: string | null;
  requestKey: string | null;
}

const isAdapter = (value: unknown): value is Adapter =>
  typeof value === 'object' && value !== null && 'open' in value && typeof value.open === 'function';

/** With no adapter, tools talk to their own backends, on an empty database. */
export async function openBackend(
  scenario: Scenario,
  database: Database,
  moment: Moment,
): Promise<OpenAdapter & { events: BackendEvent[] }> {
  const events: BackendEvent[] = [];
  if (scenario.adapter === undefined) return { state: () => null, events };
  const exports = await importUserModule(scenario.adapter).catch((error: unknown) => {
    throw new UserError(`${scenario.file}: its adapter could not be loaded. ${messageOf(error)}`);
  });
  const adapter = exports.default;
  if (!isAdapter(adapter))
    throw new UserError(`${scenario.adapter} must have \`export default defineAdapter({ open })\`.`);
  const seed = (adapter.seed ?? z.unknown()).safeParse(scenario.seed);
  if (!seed.success)
    throw new UserError(`${scenario.file}: the adapter refuses its seed.\n${z.prettifyError(seed.error)}`);

  const record = ({ operation, object_id = null, details = null }: Operation) => {
    const { step, now, callId: call_id, requestKey: operation_id } = moment;
    const stamp = { seq: events.length + 1, step, at: new Date(now).toISOString(), call_id, operation_id };
    events.push({ ...stamp, operation, object_id, details: structuredClone(details) });
  };
  const open = await adapter.open({ seed: seed.data, database, now: () => moment.now, record });
  return { backends: open.backends, state: () => open.state(), arrange: open.arrange?.bind(open), events };
}

/** What a caller can only know once the call is under way, such as a code that was just sent. */
const LIVE_NAMES = ['texts', 'backend', 'spoken', 'operations'];

/** `taken` gets each step as it was really made, with its references filled in. */
export async function callerFor(written: string[], scope: () => Promise<Scope>, taken: string[]): Promise<Caller> {
  const resolve = async (templates: string[]): Promise<Step[]> => {
    const seen = await scope();
    const texts = templates.map((template) => renderText(template, seen));
    taken.push(...texts);
    return texts.map(parseStep);
  };
  const isLive = (template: string) => inspectTemplate(template).paths.some(([root = '']) => LIVE_NAMES.includes(root));
  if (!written.some(isLive)) return resolve(written);
  const left = [...written];
  return () => {
    const nextLive = left.findIndex((template, index) => index > 0 && isLive(template));
    return left.length === 0 ? undefined : resolve(left.splice(0, nextLive < 0 ? left.length : nextLive));
  };
}

const INSTEAD_OF_ANSWERS: Record<BuiltInName, string> = {
  transfer: 'Say how the number responds under "callees".',
  callback: 'Say how the number responds under "callees".',
  ask_staff: 'Give the answer under "staff".',
  sms: 'No text is really sent: check "texts" under "expect". It fails for a number that may not be dialled.',
  wait: 'It takes no real time.',
};

/** Answers under a name that no tool has would leave the real tool to run. */
export function checkFixedTools({ file, steps }: Scenario, plan: Plan): void {
  const known = new Set([plan, ...Object.values(plan.flows)].flatMap(({ tools }) => Object.keys(tools)));
  const problemWith = (name: string): string => {
    if (isBuiltIn(name)) return `"${name}" is built in, and takes no fixed answers. ${INSTEAD_OF_ANSWERS[name]}`;
    const bare = name.slice(name.lastIndexOf('.') + 1);
    return `The flow has no tool ${quote(name)}. ${suggest(known.has(bare) ? bare : name, known)}`.trim();
  };
  const unknown = steps.flatMap(({ toolLines }) => Object.entries(toolLines)).filter(([name]) => !known.has(name));
  if (unknown.length > 0)
    throw new UserError(unknown.map(([name, line]) => `${file}:${line}: ${problemWith(name)}`).join('\n'));
}

/** `ranOut` gets each tool that is called more often than it has fixed answers. */
export function worldFor(
  step: ScenarioStep,
  runner: ToolRunner,
  folder: string,
  moment: Moment,
  ranOut: Set<string>,
): World {
  const { callees, tools: fixed } = structuredClone(step);
  const staff = step.staff.map((choice) => ({ choice }));
  return {
    callee() {
      const written = callees.shift();
      return Array.isArray(written) ? written.map(parseStep) : written;
    },
    staff: () => staff.shift(),
    async tool(job, { start, now, retryPolicy }) {
      const answers = own(fixed, job.tool);
      if (answers?.length === 0) {
        ranOut.add(job.tool);
        return failed('The scenario has no answer left for it.', 'no_answer_left');
      }
      const answer = answers?.shift();
      if (answer) {
        const { value = null, fails, code, message = 'The scenario made it fail.' } = answer;
        return fails ? { status: fails, message, code } : { status: 'ok', value };
      }
      const request = toolRequest(start, job);
      Object.assign(moment, { now, callId: request.callId, requestKey: request.key });
      const result = await runRealTool(runner, request, { folder, now, retryPolicy });
      // Only a timeout takes time, so a busy machine cannot change what a scenario hears.
      return { ...result, tookMs: timedOut(result) ? job.deadlineAt - now : 0 };
    },
  };
}
