import { openMemoryDatabase } from '../../adapters/database/database.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { UsageError } from '../../adapters/user-error.js';
import { requireFlow } from '../../preflow/flow-files.js';
import { realContent, realModels, realTools } from '../../simulator/real-world.js';
import { simulate } from '../../simulator/simulate.js';
import { formatStep, parseStep, type Step } from '../../simulator/steps.js';
import type { SimulateOptions } from '../../simulator/types.js';
import { simulationVault } from '../../simulator/vault.js';
import { CARRIERS } from '../carriers.js';
import { forCallers } from '../config.js';
import type { Context } from '../context.js';
import { parseNow } from '../instant-option.js';
import { note, printJson } from '../output.js';
import { interactiveCaller } from './interactive.js';
import { afterCallJson, closingLines, Narrator } from './narrator.js';
import { phoneNumber, type SimOptions, scriptedPeople, startingSlots } from './options.js';

/** The flow with its real tools, content and models. Its database is in memory, so no live record is touched. */
async function setUp(context: Context, flow: string, options: SimOptions): Promise<SimulateOptions> {
  const { config, env } = context.config;
  const project = forCallers(context.config);
  const { plan, folder } = await requireFlow(flow, project);
  const now = parseNow(options.now, plan.timezone);
  const call = { from: phoneNumber('--from', options.from, plan), to: phoneNumber('--to', options.to, plan) };
  const slots = startingSlots(options.set ?? [], plan);
  const people = scriptedPeople(options, plan);

  const database = openMemoryDatabase();
  context.defer(() => database.close());
  const runner = createToolRunner({ database, vault: simulationVault, logger: context.logger, env });
  await runner.warm(folder, plan);
  const { content, problems } = await realContent(runner, folder, { plan, config, now });
  for (const problem of problems) note(problem);
  const world = { ...realTools(runner, folder), ...realModels(context.models), ...people };
  const wire = options.wire === 'browser' ? options.wire : CARRIERS.find(({ name }) => name === options.wire);
  const { actions } = options;
  return { ...project, plan, now, call, slots, content, world, wire, carriers: CARRIERS, actions };
}

async function simulateOne(setup: SimulateOptions, steps: Step[], json: boolean): Promise<void> {
  if (!setup.plan.needsCaller && steps.length > 0) {
    throw new UsageError(`${setup.plan.name} has no caller to take steps. Script whom it dials with --callee.`);
  }
  const asks = setup.plan.needsCaller && steps.length === 0;
  // With --json the story is told only to a person who is playing the caller.
  const narrator = new Narrator(setup.now, (text) => {
    if (!json) process.stdout.write(text);
    else if (asks && process.stdin.isTTY) process.stderr.write(text);
  });
  const person = asks ? interactiveCaller(() => narrator.flush()) : undefined;
  const simulation = await simulate({
    ...setup,
    caller: person?.caller ?? steps,
    onEvent: narrator.hear,
    onUnanswered: narrator.unanswered,
  }).finally(person?.close);
  narrator.flush();
  if (simulation.unusedSteps.length > 0) {
    note(`The call ended before these steps: ${simulation.unusedSteps.map(formatStep).join(' ')}`);
  }
  if (json) printJson({ ...simulation.summary, ...afterCallJson(simulation) });
  else process.stdout.write(closingLines(simulation));
}

export async function sim(context: Context, flow: string, written: string[], options: SimOptions): Promise<undefined> {
  const steps = written.map(parseStep);
  const { all, faults, scenario, json = false } = options;
  if (steps.some(({ kind }) => kind === 'audio')) {
    throw new UsageError('A simulation hears no audio. Use say:WORDS here, or audio:FILE with riff call.');
  }
  if (steps.length > 0 && (faults || scenario)) throw new UsageError('--faults and --scenario bring their own steps.');
  if (!faults && (options.seed ?? options.calls) !== undefined)
    throw new UsageError('--seed and --calls need --faults.');
  const setup = await setUp(context, flow, options);
  if ((all || faults || scenario) && !setup.plan.needsCaller) {
    throw new UsageError(`${setup.plan.name} has no caller, so it has no line to test.`);
  }
  if (all) await (await import('./all.js')).simulateAll(setup, steps, json);
  else if (faults) await (await import('./faults.js')).fuzzCalls(setup, { ...options, flow, dataDir: context.dataDir });
  else if (scenario) await (await import('./faults.js')).replayScenario(setup, scenario, options);
  else await simulateOne(setup, steps, json);
}
