import { UsageError, UserError } from '../../adapters/user-error.js';
import { promote } from '../../postflow/dreaming/promote.js';
import { projectModels } from '../config.js';
import type { Context } from '../context.js';
import { describeCandidates, describeReview } from '../dreaming/wording.js';
import { openImprovements } from '../improvements.js';
import { agrees, percentOf, type Report } from '../output.js';
import { publishFlow } from './publish.js';

interface Options {
  yes?: boolean;
  share?: number;
  show?: boolean;
  dismiss?: boolean;
  allowDegraded?: boolean;
  json?: boolean;
}

export async function run(context: Context, id: string | undefined, options: Options): Promise<Report> {
  const { json, share, allowDegraded } = options;
  const improvements = openImprovements(context);
  if (id === undefined) {
    if (options.yes || options.dismiss || share)
      throw new UsageError('Name a candidate. "riff promote" alone lists them.');
    const candidates = await improvements.list();
    return { json: { candidates }, text: describeCandidates(candidates) };
  }
  if (options.dismiss) return { json: { candidate: await improvements.dismiss(id) }, text: `Dismissed ${id}.` };
  const review = await improvements.review(id);
  if (!review) throw new UserError(`There is no candidate ${id}. "riff promote" alone lists them.`);
  if (options.show) return { json: review, text: [describeReview(review), review.refusal] };

  (json ? process.stderr : process.stdout).write(`${describeReview(review)}\n`);
  if (review.refusal) throw new UserError(review.refusal);
  const callers = share && share < 1 ? `${percentOf(share)} of callers` : 'all new calls';
  if (!options.yes && !(await agrees(`Make this edit, and publish it to ${callers}? Type yes to go on:`))) {
    throw new UserError('Nothing was changed: a promotion needs a yes, typed or given with --yes.');
  }
  const publish = async (file: string, part?: number) =>
    (await publishFlow(context, file, { share: part, allowDegraded })).version;
  const stores = await context.storage();
  const candidate = await promote({ ...stores, models: projectModels(context.config), publish }, id, share);
  const next = candidate.status === 'canary' ? `"riff promote ${id}" compares the two and offers it to everyone. ` : '';
  const text = `Version ${candidate.promotion?.version} answers ${callers}. ${next}"riff rollback ${candidate.flow}" undoes it.`;
  return { json: { candidate }, text };
}
