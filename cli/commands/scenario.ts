import { basename, extname, join } from 'node:path';
import type { Command } from 'commander';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { findScenarios } from '../../simulator/scenarios/find.js';
import { type Context, withContext } from '../context.js';
import { printJson } from '../output.js';

/** Each file's folder of reports. Two files of one name, from different folders, do not share one. */
function reportFolders(files: string[], out: string): string[] {
  const names = files.map((file) => basename(file, extname(file)));
  return names.map((name, index) => join(out, names.indexOf(name) === index ? name : `${name}-${index + 1}`));
}

async function runOne(context: Context, file: string, out: string) {
  const [{ readScenario }, { runInProject }, { failuresOf, qualityOf }, { writeReports }] = await Promise.all([
    import('../../simulator/scenarios/file.js'),
    import('../scenarios.js'),
    import('../../simulator/scenarios/quality.js'),
    import('../../simulator/scenarios/reports.js'),
  ]);
  try {
    const result = await runInProject(context, await readScenario(file));
    await writeReports(result, out);
    const quality = qualityOf(result);
    return { file, passed: quality.passed, checks: quality.checks.total, failures: failuresOf(quality), out };
  } catch (error) {
    // One file that cannot be read must not hide the results of the rest.
    if (error instanceof UserError)
      return { file, passed: false, checks: 0, failures: error.message.split('\n'), out: null };
    throw error;
  }
}

export function register(program: Command): void {
  program
    .command('scenario')
    .description('run stateful scenarios against the real engine and tools, with no server and no phone')
    .argument('<file...>', 'scenario files, or folders of them')
    .option('--out <dir>', "where each scenario's folder of reports goes (default: DATA/scenarios)")
    .option('--json', 'print { passed, scenarios: [{ file, passed, checks, failures, out }] }')
    .action((paths: string[], { out, json }: { out?: string; json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const missing = paths.find((path) => findScenarios(path).length === 0);
        if (missing !== undefined) throw new UsageError(`There is no scenario at ${missing}.`);
        const files = paths.flatMap(findScenarios);
        const root = out ?? join(context.dataDir, 'scenarios');
        const folders = reportFolders(files, root);
        const scenarios = [];
        for (const [index, file] of files.entries()) {
          const run = await runOne(context, file, folders[index] ?? root);
          scenarios.push(run);
          if (!json)
            process.stdout.write(
              [`${run.passed ? 'passed' : 'FAILED'}  ${file} (${run.checks} checks)`, ...run.failures, ''].join('\n'),
            );
        }
        const failed = scenarios.filter(({ passed }) => !passed).length;
        if (failed > 0) process.exitCode = 1;
        if (json) return printJson({ passed: failed === 0, scenarios });
        process.stdout.write(
          `Scenarios: ${scenarios.length - failed} passed and ${failed} failed. Reports are in ${root}\n`,
        );
      }),
    );
}
