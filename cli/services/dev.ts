import { unwatchFile, watchFile } from 'node:fs';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { FlowError, findFlows, type LoadedFlow, loadFlow } from '../../preflow/flow-files.js';
import { modelsInUse } from '../../preflow/models-in-use.js';
import { forCallers } from '../config.js';
import type { Context } from '../context.js';
import { openParts } from '../context.js';
import { Drafts } from '../drafts.js';
import { formatTable, note } from '../output.js';
import { withProgress } from '../progress.js';
import { codecPathForUi } from './codec-endpoint.js';
import { startGateway } from './gateway.js';
import { type Address, listen } from './http.js';
import type { Lifetime } from './lifetime.js';
import { checkDatabase, warnOfUnservedNumbers } from './readiness.js';
import { superviseWorker } from './worker-process.js';

function flowFiles(roots: string[]): string[] {
  return roots.flatMap((root) => {
    const found = findFlows(root);
    if (found.length > 0) return found;
    throw new UsageError(
      `There is no flow at ${root}. Name a YAML file or a folder of flows, or start with: riff init`,
    );
  });
}

/** With no FLOW: the project's own flow and its `flows` folder, else whatever flows lie in or under its folder. */
function defaultRoots(projectDir: string): string[] {
  const hasOwn = findFlows(projectDir, 0).length > 0;
  const flowsDir = `${projectDir}/flows`;
  return findFlows(flowsDir).length === 0 ? [projectDir] : hasOwn ? [projectDir, flowsDir] : [flowsDir];
}

async function compileAll(context: Context, roots: string[]): Promise<LoadedFlow[]> {
  const flows = [];
  for (const file of flowFiles(roots)) flows.push(await loadFlow(file, forCallers(context.config)));
  if (flows.every(({ plan }) => !plan)) throw new FlowError(flows.flatMap(({ problems }) => problems));
  return flows;
}

/** Says plainly which flows name a model that cannot be asked yet. */
async function noteMissingModels(context: Context): Promise<void> {
  const models = await context.models();
  for (const { name, plan } of (await context.catalog()).flows()) {
    const needs = new Set(modelsInUse(plan).flatMap(({ model }) => models.needs(model) ?? []));
    for (const need of needs)
      note(`${name} uses a language model, and until it has one keeps to its fixed lines. ${need}`);
  }
}

async function printLinks(context: Context, url: string): Promise<void> {
  const { config } = context;
  const tokens = context.tokens();
  const parts = await openParts(context, 'temporal', 'catalog', 'speech', 'telephony');
  const { temporal, catalog, speech, telephony } = parts;
  const [{ uiUrl, settings }, { engines }] = [temporal, speech];
  const flows = catalog.flows().map(({ name }) => name);
  const rows = [
    ['Console', `${url}/#token=${encodeURIComponent(tokens.operator)}`],
    uiUrl ? ['Temporal UI', uiUrl] : ['Temporal', settings.address],
    ...(config.payloadKeys.length > 0 ? [['Its codec', `${url}${codecPathForUi(tokens)}`]] : []),
    ...telephony.webhooks.map(({ label, url }) => [`${label} webhook`, url]),
    ['Flows', flows.join(', ')],
    ['Speech', `${engines.voice} speaks, ${engines.recogniser} listens`],
  ];
  const table = formatTable(rows).replace(/^/gm, '  ');
  process.stdout.write(`\nRiff is ready.\n\n${table}\n\nOpen the console to make a call. Ctrl-C stops everything.\n`);
}

function noteProjectEdits({ config: { file }, defer }: Context): void {
  if (!file) return;
  watchFile(file, { interval: 1000, persistent: false }, () =>
    note(`${file} has changed. Restart riff dev to use it.`),
  );
  defer(() => unwatchFile(file));
}

export async function runDev(context: Context, paths: string[], address: Address, lifetime: Lifetime): Promise<void> {
  const roots = paths.length > 0 ? paths : defaultRoots(context.config.projectDir);
  flowFiles(roots);
  const listening = await listen(address);
  context.defer(listening.close);
  const flows = await withProgress('Checking the flows', () => compileAll(context, roots));

  // The models load in their own threads while Temporal starts. `open` reports a failure.
  (await context.speech()).warm().catch(() => {});
  await context.reachTemporal();
  await context.checkKeys();
  await withProgress('Starting the worker', () => superviseWorker(context));
  const { gateway, open } = await startGateway(context, listening);
  await checkDatabase(context);

  const drafts = new Drafts(context);
  const served = [];
  for (const flow of flows) served.push(await drafts.load(flow.file, flow));
  if (!served.includes(true)) throw new UserError('No flow could be prepared.');
  await withProgress('Loading the speech models', () => open('dev'));
  await noteMissingModels(context);
  await warnOfUnservedNumbers(context);
  drafts.watch(roots);
  noteProjectEdits(context);
  lifetime.started();
  await printLinks(context, listening.url);

  const reason = await lifetime.stopped;
  note('Stopping...');
  if (reason === 'SIGTERM') await gateway.drain();
}
