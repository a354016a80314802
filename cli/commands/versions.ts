import type { Command } from 'commander';
import { UserError } from '../../adapters/user-error.js';
import { type Context, withContext } from '../context.js';
import { formatTable, printJson } from '../output.js';

async function list(context: Context, flow: string | undefined, json: boolean): Promise<void> {
  const { requireDatabase } = await import('../services/readiness.js');
  const store = await context.releases();
  await requireDatabase(context);
  const releases = await (flow === undefined ? store.current() : store.history(flow));
  if (flow !== undefined && releases.length === 0) throw new UserError(`No flow named "${flow}" has been published.`);
  if (json) return printJson({ releases });
  const rows = releases.map(({ flow: name, number, action, version, canary, at }) => [
    ...[name, String(number), action, version, new Date(at).toISOString()],
    canary ? `${canary.version} for ${Number((canary.share * 100).toFixed(2))}%` : '',
  ]);
  const table = formatTable([['Flow', 'Release', 'By', 'Version', 'At', 'Canary'], ...rows]);
  process.stdout.write(`${rows.length > 0 ? table : 'No flow has been published.'}\n`);
}

export function register(program: Command): void {
  program
    .command('versions')
    .description("list the published flows, or one flow's releases from the newest")
    .argument('[name]', "a flow's name")
    .option('--json', 'print { releases }')
    .action((flow: string | undefined, { json = false }, command: Command) =>
      withContext(command, (context) => list(context, flow, json)),
    );
}
