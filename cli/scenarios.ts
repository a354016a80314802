import { join, relative, resolve } from 'node:path';
import { UserError } from '../adapters/user-error.js';
import { findFlows, type LoadedFlow } from '../preflow/flow-files.js';
import { realModels } from '../simulator/real-world.js';
import { findScenarios, readScenario, type Scenario } from '../simulator/scenarios/file.js';
import { failuresOf, qualityOf } from '../simulator/scenarios/reports.js';
import { runScenario, type ScenarioResult } from '../simulator/scenarios/run.js';
import { forCallers } from './config.js';
import type { Context } from './context.js';

export function runInProject(context: Context, scenario: Scenario): Promise<ScenarioResult> {
  const { logger, config } = context;
  return runScenario(scenario, { ...forCallers(config), logger, modelWorld: realModels(context.models) });
}

/** Runs every scenario that names this flow, from the `scenarios` folder beside it and the project's. Gives their number. */
export async function passScenarios(context: Context, flow: Pick<LoadedFlow, 'file' | 'folder'>): Promise<number> {
  const { projectDir } = context.config;
  const folders = [join(flow.folder, 'scenarios'), join(projectDir, 'scenarios'), join(projectDir, 'tests/scenarios')];
  const files = [...new Set(folders.flatMap(findScenarios))].map((file) => relative('.', file));
  const all = await Promise.all(files.map(readScenario));
  const own = all.filter((scenario) => findFlows(scenario.flow).some((file) => resolve(file) === flow.file));
  const failures: string[] = [];
  for (const scenario of own) failures.push(...failuresOf(qualityOf(await runInProject(context, scenario))));
  if (failures.length > 0)
    throw new UserError([...failures, 'A scenario failed, so nothing was published.'].join('\n'));
  return own.length;
}
