import { speakAge } from '../../engine/languages/english/speaking/values.js';
import { storedContent } from '../../preflow/content.js';
import type { ContentStatus, OptionRow, PreparedFlow } from '../../preflow/option-table.js';
import { describePrepared } from '../../preflow/option-table.js';
import type { Context } from '../context.js';
import { formatTable, type Report } from '../output.js';
import { compileFlow, describePreflow, prepareFlow, queueForPreflow } from '../preflow.js';

const MAX_WORDS_CHARS = 36;

function freshness(content: ContentStatus | null): string {
  if (!content) return 'fixed';
  const { freshness: state, fetchedAt } = content;
  return fetchedAt === null ? state : `${state}, ${speakAge(Date.now() - fetchedAt)} old`;
}

function optionCells(row: OptionRow): string[] {
  const words = row.words.join(', ');
  const live = row.sentences.filter(({ lengthMs }) => lengthMs === null).length;
  const isPartly = row.audio === 'live' && live < row.sentences.length;
  return [
    row.option,
    row.key ?? '',
    words.length > MAX_WORDS_CHARS ? `${words.slice(0, MAX_WORDS_CHARS - 1)}…` : words,
    row.destination,
    isPartly ? `${live} of ${row.sentences.length} live` : row.audio,
    row.lengthMs > 0 ? `${(row.lengthMs / 1000).toFixed(1)} s` : '',
    row.audio === 'none' ? '' : freshness(row.content),
  ];
}

function section(title: string, heading: string[], rows: string[][]): string[] {
  return rows.length === 0 ? [] : [`${title}\n${formatTable([heading, ...rows]).replace(/^/gm, '  ')}`];
}

/** `needs` says what a model lacks before it can be asked. */
function formatPrepared(prepared: PreparedFlow, needs: (model: string) => string | undefined): string {
  const { options, content, live, models } = prepared;
  const menus = [...new Set(options.map(({ state }) => state))].flatMap((state) =>
    section(
      `Menu ${state}`,
      ['Option', 'Key', 'Words', 'Destination', 'Audio', 'Length', 'Freshness'],
      options.filter((row) => row.state === state).map(optionCells),
    ),
  );
  return [
    ...menus,
    ...section(
      'Content',
      ['Source', 'Freshness'],
      content.map((source) => [source.name, freshness(source)]),
    ),
    ...section(
      'Rendered live',
      ['State', 'Sentence'],
      live.map(({ state, template }) => [state, template]),
    ),
    ...(live.length === 0 ? ['No sentence is rendered live.'] : []),
    ...section(
      'Models',
      ['State', 'Role', 'Model', ''],
      models.map(({ state, role, model }) => [state, role, model, needs(model) ?? '']),
    ),
    ...(models.length === 0 ? ['No state uses a language model.'] : []),
  ].join('\n\n');
}

export async function run(context: Context, path: string): Promise<Report> {
  const flow = await compileFlow(context, path);
  const { plan } = flow;
  const result = await prepareFlow(context, flow, await queueForPreflow(context));
  const served = { plan, config: context.config.config, content: await storedContent(await context.releases(), plan) };
  const [{ clips, engines }, models] = [await context.speech(), await context.models()];
  const table = await describePrepared(served, clips);
  const summary = `Prepared ${plan.name}, version ${plan.version}, in ${engines.voice}: ${describePreflow(result)}.`;
  return {
    json: { flow: plan.name, version: plan.version, voice: engines.voice, ...result, ...table },
    text: `${formatPrepared(table, (model) => models.needs(model))}\n\n${summary}`,
    notes: result.problems,
    failed: result.problems.length > 0,
  };
}
