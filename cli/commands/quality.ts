import type { Command } from 'commander';
import { ModelError } from '../../adapters/models/model-error.js';
import { UsageError } from '../../adapters/user-error.js';
import { parseDuration } from '../../engine/time/duration.js';
import { Spending, SpendingStopped } from '../../postflow/dreaming/spending.js';
import { qualityReport } from '../../postflow/quality/report.js';
import { judgeCalls, toneJudge } from '../../postflow/quality/tone.js';
import { type Context, withContext } from '../context.js';
import { parseAmount } from '../dreaming/options.js';
import { describeQuality } from '../dreaming/wording.js';
import { note, printJson } from '../output.js';
import { withProgress } from '../progress.js';

interface Options {
  since?: string;
  judge?: string;
  maxSpend?: number;
  json?: boolean;
}

/** At a spread of 1.5 points, enough for a mean within about a fifth of a point. */
const CALLS_JUDGED_IN_A_RUN = 100;

async function run(
  context: Context,
  flow: string | undefined,
  { since, judge, maxSpend, json }: Options,
): Promise<void> {
  const sinceMs = since === undefined ? undefined : parseDuration(since);
  if (since !== undefined && sinceMs === undefined) throw new UsageError('--since takes a duration, such as 7d.');
  const query = { flow, since: sinceMs && Date.now() - sinceMs };
  const database = await context.database();
  if (judge) {
    const blobs = await context.blobs();
    const spending = new Spending(await context.models(), blobs, maxSpend ?? context.config.dreaming.max_spend);
    const judging = () =>
      judgeCalls({ database, blobs }, toneJudge(spending.ask.bind(spending), judge), query, CALLS_JUDGED_IN_A_RUN);
    await withProgress('Scoring tone', judging).catch((error: unknown) => {
      if (!(error instanceof ModelError || error instanceof SpendingStopped)) throw error;
      note(`The judge stopped: ${error.message}`);
      if (error instanceof ModelError) process.exitCode = 1;
    });
  }
  const report = await qualityReport(database, query);
  if (json) printJson(report);
  else process.stdout.write(describeQuality(report));
}

export function register(program: Command): void {
  program
    .command('quality')
    .description('show how calls went, by flow, version and state, and the words that matched nothing')
    .argument('[name]', "a flow's name")
    .option('--since <duration>', 'only calls this recent, such as 7d')
    .option('--judge <model>', `first score the tone of up to ${CALLS_JUDGED_IN_A_RUN} calls, twice each`)
    .option('--max-spend <usd>', 'the most to spend on the judge (default 1)', parseAmount)
    .option('--json', 'print { total, versions, days, states, unmatched }')
    .action((flow: string | undefined, options: Options, command: Command) =>
      withContext(command, (context) => run(context, flow, options)),
    );
}
