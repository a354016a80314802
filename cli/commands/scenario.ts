import { basename, extname, join } from 'node:path';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { findScenarios, readScenario } from '../../simulator/scenarios/file.js';
import { failuresOf, qualityOf, writeReports } from '../../simulator/scenarios/reports.js';
import type { Context } from '../context.js';
import type { Report } from '../output.js';
import { runInProject } from '../scenarios.js';

/** Each file's folder of reports. Two files of one name, from different folders, do not share one. */
function reportFolders(files: string[], out: string): string[] {
  const names = files.map((file) => basename(file, extname(file)));
  return names.map((name, index) => join(out, names.indexOf(name) === index ? name : `${name}-${index + 1}`));
}

async function runOne(context: Context, file: string, out: string) {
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

export async function run(
  context: Context,
  paths: string[],
  { out, json }: { out?: string; json?: boolean },
): Promise<Report> {
  const missing = paths.find((path) => findScenarios(path).length === 0);
  if (missing !== undefined) throw new UsageError(`There is no scenario at ${missing}.`);
  const files = paths.flatMap(findScenarios);
  const root = out ?? join(context.dataDir, 'scenarios');
  const folders = reportFolders(files, root);
  const scenarios = [];
  for (const [index, file] of files.entries()) {
    const result = await runOne(context, file, folders[index] ?? root);
    scenarios.push(result);
    const lines = [`${result.passed ? 'passed' : 'FAILED'}  ${file} (${result.checks} checks)`, ...result.failures];
    if (!json) process.stdout.write(`${lines.join('\n')}\n`);
  }
  const failed = scenarios.filter(({ passed }) => !passed).length;
  const text = `Scenarios: ${scenarios.length - failed} passed and ${failed} failed. Reports are in ${root}`;
  return { json: { passed: failed === 0, scenarios }, text, failed: failed > 0 };
}
