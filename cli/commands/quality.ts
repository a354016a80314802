import { ModelError } from '../../adapters/models/model-error.js';
import { UsageError } from '../../adapters/user-error.js';
import { parseDuration } from '../../engine/time/duration.js';
import { isModelFailure, Spending } from '../../postflow/dreaming/spending.js';
import { qualityReport } from '../../postflow/quality/report.js';
import { judgeCalls, toneJudge } from '../../postflow/quality/tone.js';
import type { Context } from '../context.js';
import { describeQuality } from '../dreaming/wording.js';
import { note, type Report } from '../output.js';
import { withProgress } from '../progress.js';

interface Options {
  since?: string;
  judge?: string;
  maxSpend?: number;
}

/** At a spread of 1.5 points, enough for a mean within about a fifth of a point. */
const CALLS_JUDGED_IN_A_RUN = 100;

export async function run(
  context: Context,
  flow: string | undefined,
  { since, judge, maxSpend }: Options,
): Promise<Report> {
  const sinceMs = since === undefined ? undefined : parseDuration(since);
  if (since !== undefined && sinceMs === undefined) throw new UsageError('--since takes a duration, such as 7d.');
  const query = { flow, since: sinceMs && Date.now() - sinceMs };
  const database = await context.database();
  if (judge) {
    const blobs = await context.blobs();
    const spending = new Spending(await context.models(), blobs, maxSpend ?? context.config.dreaming.max_spend);
    const judging = () => judgeCalls({ database, blobs }, toneJudge(spending, judge), query, CALLS_JUDGED_IN_A_RUN);
    await withProgress('Scoring tone', judging).catch((error: unknown) => {
      if (!isModelFailure(error)) throw error;
      note(`The judge stopped: ${error.message}`);
      if (error instanceof ModelError) process.exitCode = 1;
    });
  }
  const report = await qualityReport(database, query);
  return { json: report, text: describeQuality(report) };
}
