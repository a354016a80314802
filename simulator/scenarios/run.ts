import { basename, extname } from 'node:path';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import type { Database } from '../../adapters/database/topic.js';
import type { Logger } from '../../adapters/logger.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { evaluate, renderValues, type Scope } from '../../engine/templates/render.js';
import { parseDuration } from '../../engine/time/duration.js';
import { readDateTime } from '../../engine/tools/parameters.js';
import { type LoadOptions, requireFlow } from '../../preflow/flow-files.js';
import { realContent } from '../real-world.js';
import { simulate } from '../simulate.js';
import { formatStep } from '../steps.js';
import type { Simulation, World } from '../types.js';
import { simulationVault } from '../vault.js';
import { type Check, runChecks } from './checks.js';
import type { Scenario, ScenarioStep } from './file.js';
import { callerFor, checkFixedTools, type Moment, openBackend, worldFor } from './world.js';

/** The scenario's own `config` is laid over the project's. */
export interface ScenarioOptions extends LoadOptions {
  logger: Logger;
  /** Verdicts and the Talker. Without them a flow takes its paths for a failed model. */
  modelWorld?: Pick<World, 'verdict' | 'talk'>;
}

export interface StepResult {
  number: number;
  step: ScenarioStep;
  startedAt: number;
  /** The caller's steps, with references filled in. */
  taken: string[];
  call?: Simulation;
  captured: JsonObject;
  checks: Check[];
}

export type ScenarioResult = Awaited<ReturnType<typeof runScenario>>;

/** The caller rings back after this long. */
const BETWEEN_CALLS_MS = 60_000;

function failure(subject: string, expected: Json, actual: Json): Check {
  return { subject, kind: 'exact', expected, actual, passed: false };
}

function startTime({ file, now }: Scenario, { timezone }: Plan): number {
  const time = readDateTime(now, timezone);
  if (time !== undefined) return time;
  throw new UserError(`${file}: now must be a date and time such as 2027-03-02T09:30, not "${now}".`);
}

/** Gives the function that runs a scenario's next step, on what the steps before it left. */
async function openScenario(
  scenario: Scenario,
  { plan, folder }: { plan: Plan; folder: string },
  database: Database,
  options: ScenarioOptions,
) {
  const moment: Moment = { step: 0, now: startTime(scenario, plan), callId: null, requestKey: null };
  const backend = await openBackend(scenario, database, moment);
  const { logger, config, dialPolicy, modelWorld } = options;
  const runner = createToolRunner({ database, vault: simulationVault, logger, backends: backend.backends });
  const refs: JsonObject = {};
  /** Of the latest call and all that followed from it. */
  let events: TraceEvent[] = [];
  let call: Simulation | undefined;
  let firstOperation = 0;

  const scope = async (): Promise<Scope> => ({
    spoken: events.flatMap((event) => (event.type === 'audio_done' ? event.played.map(({ text }) => text) : [])),
    ...call?.summary,
    results: call?.state.results,
    errors: call?.state.errors,
    texts: events.flatMap((event) =>
      event.type === 'tool_called' && event.tool === 'sms' && !event.reused ? [event.args] : [],
    ),
    actions: call?.actions.map(({ action: { slots: _slots, ...action }, result }) => ({ ...action, ...result })),
    backend: JSON.parse(JSON.stringify((await backend.state()) ?? null)),
    operations: backend.events.slice(firstOperation),
    refs,
  });

  async function makeCall(step: ScenarioStep, written: string[], result: StepResult): Promise<void> {
    const { phone: from, dials: to } = step.caller ?? scenario.caller;
    const setup = { plan, config, dialPolicy, now: moment.now, slots: renderValues(step.inputs, await scope()) };
    [events, call] = [[], undefined];
    const ranOut = new Set<string>();
    result.call = call = await simulate({
      ...setup,
      call: { id: `call-${result.number}`, from, to },
      caller: await callerFor(written, scope, result.taken),
      content: (await realContent(runner, folder, setup)).content,
      world: { ...modelWorld, ...worldFor(step, runner, folder, moment, ranOut) },
      actions: step.actions,
      onEvent: (event) => events.push(event),
    });
    moment.now = Math.max(moment.now, events.at(-1)?.at ?? setup.now) + BETWEEN_CALLS_MS;
    for (const tool of ranOut) {
      const actual = `They ran out after ${step.tools[tool]?.length}. Add one for each time that it is called.`;
      result.checks.push(failure(`tools.${tool}`, 'enough fixed answers', actual));
    }
    const unused = [...call.unusedSteps.map(formatStep), ...written.slice(result.taken.length)];
    if (unused.length > 0) result.checks.push(failure('steps left when the call ended', [], unused));
  }

  async function runStep(step: ScenarioStep, number: number): Promise<StepResult> {
    const now = moment.now + (parseDuration(step.wait ?? '') ?? 0);
    Object.assign(moment, { step: number, callId: null, requestKey: null, now });
    if (step.call || step.arrange) firstOperation = backend.events.length;
    const result: StepResult = { number, step, startedAt: now, taken: [], captured: {}, checks: [] };
    try {
      if (step.arrange && !backend.arrange)
        throw new Error(
          'The step has `arrange`, and the adapter does not. Return an arrange function from its open().',
        );
      if (step.arrange) await backend.arrange?.(renderValues(step.arrange, await scope()));
      if (step.call) await makeCall(step, step.call, result);
      const seen = await scope();
      for (const [name, expression] of Object.entries(step.capture)) {
        refs[name] = result.captured[name] = evaluate(expression, seen);
        if (refs[name] === null) result.checks.push(failure(`capture ${name}: ${expression}`, 'a value', null));
      }
      result.checks.push(...runChecks(step, seen));
    } catch (error) {
      result.checks.push(failure('the step', 'to run', messageOf(error)));
    }
    return result;
  }

  return { runStep, operations: backend.events };
}

/** Runs the production engine, matcher and tools on a virtual clock, against the adapter's backend. */
export async function runScenario(scenario: Scenario, project: ScenarioOptions) {
  const options = { ...project, config: { ...project.config, ...scenario.config } };
  const flow = await requireFlow(scenario.flow, options);
  checkFixedTools(scenario, flow.plan);
  const database = openMemoryDatabase();
  try {
    const { runStep, operations: events } = await openScenario(scenario, flow, database, options);
    const steps: StepResult[] = [];
    const passed = () => steps.every(({ checks }) => checks.every((check) => check.passed));
    // It stops at the first step that fails, since later ones build on it.
    for (const step of scenario.steps) if (passed()) steps.push(await runStep(step, steps.length + 1));
    const name = scenario.name ?? basename(scenario.file, extname(scenario.file));
    const { name: flowName, version } = flow.plan;
    return { name, scenario, flow: { name: flowName, version }, passed: passed(), steps, events };
  } finally {
    await database.close();
  }
}
