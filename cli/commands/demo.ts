import { cp } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { callStore } from '../../adapters/database/calls.js';
import { packagePath } from '../../adapters/package-paths.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { readCallersFile, simulateCalls } from '../../postflow/dreaming/demo.js';
import { dream } from '../../postflow/dreaming/dream.js';
import { qualityReport } from '../../postflow/quality/report.js';
import type { Context } from '../context.js';
import { openStudy } from '../dreaming/study.js';
import { describeFindings, describeVersions } from '../dreaming/wording.js';
import type { Report } from '../output.js';
import { withProgress } from '../progress.js';

const DAY_MS = 86_400_000;
/** The first calls are dated over a week that ends yesterday, which leaves room for later runs to follow them. */
const FIRST_DAYS = 7;

/** Adds simulated calls to the demonstration flow as it now stands, then dreams about them. */
export async function run(context: Context, { calls: count }: { calls: number }): Promise<Report> {
  const folder = join(context.dataDir, 'demo');
  await cp(packagePath('docs/demo'), folder, { recursive: true, force: false });
  const callers = readCallersFile(folder);
  const study = await openStudy(context, join(folder, 'flow.yaml'), {
    models: Object.keys(callers.models),
    calls: count,
    simulated: true,
  });
  const { plan } = study.source;

  const [last] = (await callStore(study.database).list({ flow: plan.name, simulated: true, limit: 1 })).calls;
  const seed = Number(last?.id.split('-')[1] ?? 0) + 1;
  const now = Date.now();
  const span = last
    ? { from: last.started_at + 1, to: now }
    : { from: now - (FIRST_DAYS + 1) * DAY_MS, to: now - DAY_MS };
  const archive = openArchive(study);
  await withProgress('Simulating calls', async (report) => {
    let done = 0;
    for await (const record of simulateCalls(plan, callers, { count, seed, ...span, dialPolicy: study.dialPolicy })) {
      await archive.write({ record, simulated: true });
      report(++done, count);
    }
  });

  const findings = await withProgress('Testing candidates', (onProgress) => dream({ ...study, onProgress }));
  const quality = await qualityReport(study.database, { flow: plan.name });
  const shown = relative('.', folder).startsWith('..') ? folder : relative('.', folder);
  const closing = [
    `These callers and models are made up, and nothing was spent. The flow is in ${shown}.`,
    'Promote a candidate, then run "riff demo" again to compare fresh calls. The console shows all this under Quality.',
  ];
  const text = [`${describeVersions(quality)}\n`, describeFindings(findings), ...closing];
  return { json: { ...findings, path: study.source.file, quality }, text };
}
