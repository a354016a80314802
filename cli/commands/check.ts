import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { Command } from 'commander';
import { dialPolicyOf } from '../../adapters/carriers/config.js';
import { UsageError } from '../../adapters/user-error.js';
import { formatProblem, hasErrors, type Problem, sortProblems } from '../../engine/compile/problem.js';
import { findFlows, type LoadOptions, loadFlow } from '../../preflow/flow-files.js';
import { CARRIERS } from '../carriers.js';
import { findProjectFile } from '../config.js';
import { printJson } from '../output.js';
import { parseProjectFile } from '../project-file.js';

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The project file that governs a flow. `config` is absent if the file cannot be read, which is then the one problem. */
function projectOf(flow: string, named: string | undefined): LoadOptions & { problems: Problem[] } {
  const file = findProjectFile({ file: named, near: flow });
  if (!file) return { config: {}, dialPolicy: {}, problems: [] };
  const { settings, problems } = parseProjectFile(new TextDecoder().decode(readFileSync(file)), relative('.', file));
  return { config: settings?.config, dialPolicy: settings && dialPolicyOf(CARRIERS, settings), problems };
}

async function check(paths: string[], projectFile?: string): Promise<{ flows: number; problems: Problem[] }> {
  const files = paths.flatMap((path) => {
    const found = findFlows(path);
    if (found.length === 0)
      throw new UsageError(`There is no flow at ${path}. Name a YAML file, or a folder with a flow.yaml.`);
    return found;
  });
  const problems: Problem[] = [];
  for (const file of files) {
    const { problems: inProject, ...project } = projectOf(file, projectFile);
    problems.push(...(await loadFlow(file, project)).problems, ...inProject);
  }
  return { flows: files.length, problems: sortProblems(problems) };
}

export function register(program: Command): void {
  program
    .command('check')
    .description('report every problem in a flow or Playbook, with its file, line and likely fix')
    .argument('<flow...>', "a file, a flow's folder, or a folder of flows")
    .option('--json', 'print { problems: [{ severity, rule, message, file, line }] }')
    .action(async (paths: string[], { json }: { json?: boolean }, command: Command) => {
      const { flows, problems } = await check(paths, command.optsWithGlobals<{ config?: string }>().config);
      if (hasErrors(problems)) process.exitCode = 1;
      if (json) return printJson({ problems });
      const errors = problems.filter(({ severity }) => severity === 'error').length;
      const found = `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`;
      const summary = `Checked ${counted(flows, 'flow')}: ${problems.length > 0 ? found : 'no problems'}.`;
      process.stdout.write(`${[...problems.map(formatProblem), summary].join('\n')}\n`);
    });
}
