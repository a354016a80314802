import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { stringify } from 'yaml';
import { UsageError } from '../adapters/user-error.js';
import { planOf } from '../engine/step.js';
import { toScenario } from '../postflow/replay/to-scenario.js';
import { findFlows, loadFlow } from '../preflow/flow-files.js';
import { readScenario } from '../simulator/scenarios/file.js';
import { failuresOf, qualityOf } from '../simulator/scenarios/quality.js';
import type { Context } from './context.js';
import { printJson } from './output.js';
import type { RecordedCall } from './replaying.js';
import { runInProject } from './scenarios.js';

/** The flow of that name in the project's own folder, or in its `flows`. */
async function flowNamed({ config }: Context, name: string): Promise<string> {
  for (const file of [config.projectDir, `${config.projectDir}/flows`].flatMap((folder) => findFlows(folder))) {
    if ((await loadFlow(file, { checkTools: false })).plan?.name === name) return file;
  }
  throw new UsageError(`Say where the flow "${name}" is, with --flow.`);
}

export async function saveScenario(
  context: Context,
  call: RecordedCall | undefined,
  { flow, file, json }: { flow?: string; file: string; json?: boolean },
): Promise<void> {
  if (!call) throw new UsageError('Only a call can become a scenario.');
  if (existsSync(file)) throw new UsageError(`Nothing was written, because this would replace ${file}.`);
  const target = flow ?? (await flowNamed(context, planOf(call.record.start).name));
  await mkdir(dirname(file), { recursive: true });
  const scenario = toScenario(call.record, call.events, relative(dirname(file), target) || '.');
  await writeFile(file, stringify(scenario, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }));

  const failures = failuresOf(qualityOf(await runInProject(context, await readScenario(file))));
  if (failures.length > 0) process.exitCode = 1;
  if (json) return printJson({ file, passed: failures.length === 0, failures });
  const verdict =
    failures.length === 0
      ? 'It passes.'
      : 'It does not pass: the flow has changed, or a made-up value does not suit it.';
  const lines = [
    `Wrote ${file}. ${verdict}`,
    ...failures,
    'Words said at menus are kept, less what looks personal. Read them before you share the file.',
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
}
