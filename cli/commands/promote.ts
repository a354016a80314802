import { createInterface } from 'node:readline/promises';
import { type Command, Option } from 'commander';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { type Context, withContext } from '../context.js';
import { describeCandidates, describeReview } from '../dreaming/wording.js';
import { note, printJson } from '../output.js';
import { parseShare } from './publish.js';

interface Options {
  yes?: boolean;
  share?: number;
  show?: boolean;
  dismiss?: boolean;
  allowDegraded?: boolean;
  json?: boolean;
}

/** The end of the input is a no. */
async function isAgreed(question: string): Promise<boolean> {
  process.stderr.write(`${question} Type yes to go on: `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  note('');
  return false;
}

async function run(context: Context, id: string | undefined, options: Options): Promise<void> {
  const [{ openImprovements }, { promote }, { projectModels }] = await Promise.all([
    import('../improvements.js'),
    import('../../postflow/dreaming/promote.js'),
    import('../preflow.js'),
  ]);
  const { json, share, allowDegraded } = options;
  const print = (value: unknown, text: string) =>
    json ? printJson(value) : void process.stdout.write(`${text.trimEnd()}\n`);
  const improvements = openImprovements(context);
  if (id === undefined) {
    if (options.yes || options.dismiss || share)
      throw new UsageError('Name a candidate. "riff promote" alone lists them.');
    const candidates = await improvements.list();
    return print({ candidates }, describeCandidates(candidates));
  }
  if (options.dismiss) return print({ candidate: await improvements.dismiss(id) }, `Dismissed ${id}.`);
  const review = await improvements.review(id);
  if (!review) throw new UserError(`There is no candidate ${id}. "riff promote" alone lists them.`);
  if (options.show) return print(review, `${describeReview(review)}\n${review.refusal ?? ''}`);

  (json ? process.stderr : process.stdout).write(`${describeReview(review)}\n`);
  if (review.refusal) throw new UserError(review.refusal);
  const callers = share && share < 1 ? `${Number((share * 100).toFixed(2))}% of callers` : 'all new calls';
  if (!options.yes && !(await isAgreed(`Make this edit, and publish it to ${callers}?`))) {
    throw new UserError('Nothing was changed: a promotion needs a yes, typed or given with --yes.');
  }
  const { publishFlow } = await import('../publish.js');
  const publish = async (file: string, part?: number) =>
    (await publishFlow(context, file, { share: part, allowDegraded })).version;
  const stores = { database: await context.database(), blobs: await context.blobs() };
  const candidate = await promote({ ...stores, models: projectModels(context.config), publish }, id, share);
  const next = candidate.status === 'canary' ? `"riff promote ${id}" compares the two and offers it to everyone. ` : '';
  print(
    { candidate },
    `Version ${candidate.promotion?.version} answers ${callers}. ${next}"riff rollback ${candidate.flow}" undoes it.`,
  );
}

export function register(program: Command): void {
  program
    .command('promote')
    .description("show a candidate's diff and evidence and, after a yes, edit the flow and publish it")
    .argument('[candidate]', 'its id, from riff dream or riff certify; without one, lists them')
    .option('--yes', 'do not ask')
    .option('--share <part>', 'give it only to this part of the callers, such as 10%', parseShare)
    .addOption(
      new Option('--show', 'only show it, with the comparison if it is on trial').conflicts(['yes', 'dismiss']),
    )
    .addOption(new Option('--dismiss', 'set it aside').conflicts(['yes', 'share']))
    .option('--allow-degraded', 'as for riff publish')
    .option('--json', 'print { candidate }')
    .action((id: string | undefined, options: Options, command: Command) =>
      withContext(command, (context) => run(context, id, options)),
    );
}
