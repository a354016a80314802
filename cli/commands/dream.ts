import type { Command } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import { type Context, withContext } from '../context.js';
import { type StudyOptions, withStudyOptions } from '../dreaming/options.js';
import { describeFindings } from '../dreaming/wording.js';
import { printJson } from '../output.js';
import { withProgress } from '../progress.js';

type Options = StudyOptions & { patch?: string[]; every?: string };

async function schedule(context: Context, path: string, every: string, json: boolean | undefined): Promise<void> {
  const [{ scheduleDreams }, { requireFlow }] = await Promise.all([
    import('../dreaming/schedule.js'),
    import('../../preflow/flow-files.js'),
  ]);
  const { plan, file } = await requireFlow(path, { checkTools: false });
  const id = await scheduleDreams(context, { flow: plan.name, path: file }, every);
  if (json) return printJson({ flow: plan.name, schedule: id, every });
  const when = `will be studied now and every ${every}, whenever a worker is running. "riff promote" lists what is found`;
  process.stdout.write(`${plan.name} ${every === 'off' ? 'is no longer studied on a schedule' : when}.\n`);
}

async function run(context: Context, path: string, options: Options): Promise<void> {
  const { every, json, ...others } = options;
  if (every !== undefined) {
    if (Object.keys(others).some((name) => name !== 'data' && name !== 'config')) {
      throw new UsageError(
        'A scheduled run takes its settings from "dreaming" in riff.yaml, so --every takes no other options.',
      );
    }
    return schedule(context, path, every, json);
  }
  const [{ openStudy }, { dream }, { readPatch }] = await Promise.all([
    import('../dreaming/study.js'),
    import('../../postflow/dreaming/dream.js'),
    import('../../postflow/dreaming/patch-file.js'),
  ]);
  const study = await openStudy(context, path, options);
  const own = (options.patch ?? []).map((file) => readPatch(file, study.source));
  const findings = await withProgress('Testing candidates', (onProgress) => dream({ ...study, onProgress }, own));
  if (json) printJson(findings);
  else process.stdout.write(describeFindings(findings));
}

export function register(program: Command): void {
  withStudyOptions(
    program.command('dream').description('propose changes to a flow from its recorded calls, and test them'),
  )
    .option('--patch <file>', 'test your own patch instead; may be repeated', (file, earlier: string[] = []) => [
      ...earlier,
      file,
    ])
    .option('--writer <model>', 'a model to reword the questions that callers stumble on')
    .option('--judge <model>', 'a model to score the tone of reworded questions')
    .option('--every <duration>', 'run on a Temporal Schedule, such as 1d; "off" removes it')
    .action((path: string, options: Options, command: Command) =>
      withContext(command, (context) => run(context, path, options)),
    );
}
