import { type Command, Option } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import { suggest } from '../../engine/compile/problem.js';
import type { ModelRole } from '../../engine/plan/plan.js';
import { type Context, withContext } from '../context.js';
import { type StudyOptions, withStudyOptions } from '../dreaming/options.js';
import { describeFindings } from '../dreaming/wording.js';
import { printJson } from '../output.js';
import { withProgress } from '../progress.js';

type Options = StudyOptions & { cases?: string; state?: string; role?: ModelRole };

async function run(context: Context, path: string, options: Options): Promise<void> {
  const [{ openStudy }, { certifyFlow }, { authoredCases }] = await Promise.all([
    import('../dreaming/study.js'),
    import('../../postflow/dreaming/dream.js'),
    import('../../postflow/dreaming/cases.js'),
  ]);
  const study = await openStudy(context, path, options);
  const { plan } = study.source;
  const { state, cases, json } = options;
  if (state !== undefined && !Object.hasOwn(plan.states, state))
    throw new UsageError(`There is no state "${state}". ${suggest(state, Object.keys(plan.states))}`);
  const authored = cases === undefined ? [] : authoredCases(cases, plan, state);
  const findings = await withProgress('Running cases', (onProgress) =>
    certifyFlow({ ...study, onProgress }, authored, options),
  );
  if (study.settings.models.length === 0)
    findings.notes.push('Name the models to try with --models, or under "dreaming" in riff.yaml.');
  if (findings.certifications.some(({ models }) => models[0]?.status === 'failed')) process.exitCode = 1;
  if (json) printJson(findings);
  else process.stdout.write(describeFindings(findings));
}

export function register(program: Command): void {
  withStudyOptions(
    program.command('certify').description("find the cheapest model that is no worse than each state's present one"),
  )
    .option('--cases <file>', 'your own cases, besides the recorded ones: JSON lines of { state, text, expect }')
    .option('--state <name>', 'only this state')
    .addOption(new Option('--role <role>', 'only the model in this role').choices(['classifier', 'director', 'talker']))
    .action((path: string, options: Options, command: Command) =>
      withContext(command, (context) => run(context, path, options)),
    );
}
