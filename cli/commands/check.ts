import type { Command } from 'commander';
import { dialPolicyOf } from '../../adapters/carriers/config.js';
import { UsageError } from '../../adapters/user-error.js';
import { formatProblem, type Problem, sortProblems } from '../../engine/compile/problem.js';
import { findFlows, type LoadOptions, loadFlow } from '../../preflow/flow-files.js';
import { CARRIERS } from '../carriers.js';
import { findProjectFile, readProjectFile } from '../config.js';
import { countOf, type Report } from '../output.js';

/** The project file that governs a flow. `config` is absent if the file cannot be read, which is then the one problem. */
function projectOf(flow: string, named: string | undefined): LoadOptions & { problems: Problem[] } {
  const file = findProjectFile({ file: named, near: flow });
  if (!file) return { config: {}, dialPolicy: {}, problems: [] };
  const { settings, problems } = readProjectFile(file);
  return { config: settings?.config, dialPolicy: settings && dialPolicyOf(CARRIERS, settings), problems };
}

export async function run(paths: string[], _options: unknown, command: Command): Promise<Report> {
  const files = paths.flatMap((path) => {
    const found = findFlows(path);
    if (found.length === 0)
      throw new UsageError(`There is no flow at ${path}. Name a YAML file, or a folder with a flow.yaml.`);
    return found;
  });
  const problems: Problem[] = [];
  for (const file of files) {
    const { problems: inProject, ...project } = projectOf(file, command.optsWithGlobals().config);
    problems.push(...(await loadFlow(file, project)).problems, ...inProject);
  }
  const sorted = sortProblems(problems);
  const errors = sorted.filter(({ severity }) => severity === 'error').length;
  const found = `${countOf(errors, 'error')}, ${countOf(sorted.length - errors, 'warning')}`;
  const summary = `Checked ${countOf(files.length, 'flow')}: ${sorted.length > 0 ? found : 'no problems'}.`;
  return { json: { problems: sorted }, text: [...sorted.map(formatProblem), summary], failed: errors > 0 };
}
