import { basename, extname } from 'node:path';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import type { Logger } from '../../adapters/logger.js';
import { createToolRunner, type ToolRunner } from '../../adapters/tools/runner.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { TraceEvent } from '../../engine/call/trace.js';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import { evaluate, renderValues, type Scope } from '../../engine/templates/render.js';
import { parseDuration } from '../../engine/time/duration.js';
import { readDateTime } from '../../engine/tools/parameters.js';
import { type LoadOptions, requireFlow } from '../../preflow/flow-files.js';
import { realContent } from '../real-world.js';
import { simulate, simulationVault } from '../simulate.js';
import { formatStep } from '../steps.js';
import type { Simulation, World } from '../types.js';
import { type BackendEvent, type Moment, openBackend } from './backend.js';
import { callerFor, worldFor } from './call.js';
import { type Check, runChecks } from './checks.js';
import type { Scenario, ScenarioStep } from './file.js';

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

export interface ScenarioResult {
  name: string;
  scenario: Scenario;
  flow: { name: string; version: string };
  passed: boolean;
  /** It stops at the first step that fails, since later ones build on it. */
  steps: StepResult[];
  events: BackendEvent[];
}

/** The caller rings back after this long. */
const BETWEEN_CALLS_MS = 60_000;

const failure = (subject: string, expected: Json, actual: Json): Check => ({
  subject,
  kind: 'exact',
  expected,
  actual,
  passed: false,
});

function startTime({ file, now }: Scenario, { timezone }: Plan): number {
  const time = readDateTime(now, timezone);
  if (time !== undefined) return time;
  throw new UserError(`${file}: now must be a date and time such as 2027-03-02T09:30, not "${now}".`);
}

class ScenarioRun {
  private readonly refs: JsonObject = {};
  /** Of the latest call and all that followed from it. */
  private events: TraceEvent[] = [];
  private call: Simulation | undefined;
  private firstOperation = 0;

  constructor(
    private readonly scenario: Scenario,
    private readonly parts: {
      plan: Plan;
      folder: string;
      runner: ToolRunner;
      moment: Moment;
      backend: Awaited<ReturnType<typeof openBackend>>;
    },
    private readonly options: ScenarioOptions,
  ) {}

  private async scope(): Promise<Scope> {
    const { events, call, parts } = this;
    const spokenSoFar = events.flatMap((event) =>
      event.type === 'audio_done' ? event.played.map(({ text }) => text) : [],
    );
    return {
      spoken: spokenSoFar,
      ...call?.summary,
      results: call?.state.results,
      errors: call?.state.errors,
      texts: events.flatMap((event) =>
        event.type === 'tool_called' && event.tool === 'sms' && !event.reused ? [event.args] : [],
      ),
      actions: call?.actions.map(({ action: { slots: _slots, ...action }, result }) => ({ ...action, ...result })),
      backend: JSON.parse(JSON.stringify((await parts.backend.state()) ?? null)),
      operations: parts.backend.events.slice(this.firstOperation),
      refs: this.refs,
    };
  }

  private async makeCall(step: ScenarioStep, written: string[], result: StepResult): Promise<void> {
    const { plan, folder, runner, moment } = this.parts;
    const config = { ...this.options.config, ...this.scenario.config };
    const { phone: from, dials: to } = step.caller ?? this.scenario.caller;
    const { now } = moment;
    const slots = renderValues(step.inputs, await this.scope());
    [this.events, this.call] = [[], undefined];
    const call = await simulate({
      plan,
      now,
      config,
      slots,
      dialPolicy: this.options.dialPolicy,
      call: { id: `call-${result.number}`, from, to },
      caller: await callerFor(written, () => this.scope(), result.taken),
      content: (await realContent(runner, folder, { plan, config, now })).content,
      world: { ...this.options.modelWorld, ...worldFor(step, runner, folder, moment) },
      actions: step.actions,
      onEvent: (event) => this.events.push(event),
    });
    result.call = this.call = call;
    moment.now = Math.max(moment.now, this.events.at(-1)?.at ?? now) + BETWEEN_CALLS_MS;
    const unused = [...call.unusedSteps.map(formatStep), ...written.slice(result.taken.length)];
    if (unused.length > 0) result.checks.push(failure('steps left when the call ended', [], unused));
  }

  async run(step: ScenarioStep, number: number): Promise<StepResult> {
    const { moment, backend } = this.parts;
    Object.assign(moment, {
      step: number,
      callId: null,
      requestKey: null,
      now: moment.now + (parseDuration(step.wait ?? '') ?? 0),
    });
    if (step.call || step.arrange) this.firstOperation = backend.events.length;
    const result: StepResult = { number, step, startedAt: moment.now, taken: [], captured: {}, checks: [] };
    try {
      if (step.arrange && !backend.arrange) throw new Error('The step has `arrange`, and the adapter does not.');
      if (step.arrange) await backend.arrange?.(renderValues(step.arrange, await this.scope()));
      if (step.call) await this.makeCall(step, step.call, result);
      const scope = await this.scope();
      for (const [name, expression] of Object.entries(step.capture)) {
        this.refs[name] = result.captured[name] = evaluate(expression, scope);
        if (this.refs[name] === null) result.checks.push(failure(`capture ${name}: ${expression}`, 'a value', null));
      }
      result.checks.push(...runChecks(step, scope));
    } catch (error) {
      result.checks.push(failure('the step', 'to run', messageOf(error)));
    }
    return result;
  }
}

/** Runs the production engine, matcher and tools on a virtual clock, against the adapter's backend. */
export async function runScenario(scenario: Scenario, options: ScenarioOptions): Promise<ScenarioResult> {
  const config = { ...options.config, ...scenario.config };
  const { plan, folder } = await requireFlow(scenario.flow, { ...options, config });
  const database = openMemoryDatabase();
  try {
    const moment: Moment = { step: 0, now: startTime(scenario, plan), callId: null, requestKey: null };
    const backend = await openBackend(scenario, database, moment);
    const runner = createToolRunner({
      database,
      vault: simulationVault,
      logger: options.logger,
      backends: backend.backends,
    });
    const run = new ScenarioRun(scenario, { plan, folder, runner, moment, backend }, options);
    const steps: StepResult[] = [];
    const passed = () => steps.every(({ checks }) => checks.every((check) => check.passed));
    for (const step of scenario.steps) if (passed()) steps.push(await run.run(step, steps.length + 1));
    const name = scenario.name ?? basename(scenario.file, extname(scenario.file));
    return {
      name,
      scenario,
      flow: { name: plan.name, version: plan.version },
      passed: passed(),
      steps,
      events: backend.events,
    };
  } finally {
    await database.close();
  }
}
