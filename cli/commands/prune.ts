import type { Command } from 'commander';
import { type Context, withContext } from '../context.js';
import { countOf, printJson, someOf } from '../output.js';
import { withProgress } from '../progress.js';

interface Options {
  now?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

async function run(context: Context, { now: immediately = false, dryRun = false, json }: Options): Promise<void> {
  const [{ prune, pruneLocalCopies }, { reachTemporal }, { COMMAND_WAITS_FOR_TEMPORAL_MS }] = await Promise.all([
    import('../../postflow/storage/prune.js'),
    import('../temporal.js'),
    import('../preflow.js'),
  ]);
  const [storage, temporal] = [await context.storage(), await context.temporal()];
  await reachTemporal(temporal, context.logger, COMMAND_WAITS_FOR_TEMPORAL_MS);
  const prepared = { versions: await context.versions(), clips: (await context.speech()).clips };
  const parts = { ...storage, ...prepared, client: temporal.client, config: context.config.config };
  const pruned = await withProgress('Looking for what is unused', () => prune(parts, { dryRun, immediately }));
  const { length: unpacked } = await pruneLocalCopies(storage, context.dataDir, dryRun);
  if (json) return printJson({ ...pruned, unpacked });

  const { versions, clips, erasedAgain, heldBack } = pruned;
  const both = (count: 'deleted' | 'waiting') =>
    `${countOf(versions[count], 'version')} and ${countOf(clips[count], 'clip')}`;
  const lines = [
    `${dryRun ? 'This would delete' : 'Deleted'} ${both('deleted')}, and ${countOf(unpacked, 'unpacked copy', 'unpacked copies')}.`,
    versions.waiting + clips.waiting > 0 && `Unused for less than a day, and kept without --now: ${both('waiting')}.`,
    erasedAgain.length > 0 && `Erased calls that had files again: ${someOf(erasedAgain)}.`,
    ...heldBack,
  ];
  process.stdout.write(`${lines.filter(Boolean).join('\n')}\n`);
}

export function register(program: Command): void {
  program
    .command('prune')
    .description('delete the clips, draft versions and unpacked copies that nothing refers to, as workers do hourly')
    .option('--now', 'do not wait until they have been unused for a day')
    .option('--dry-run', 'only say what would be deleted')
    .option('--json', 'print { versions, clips, unpacked, erasedAgain, heldBack }')
    .action((options: Options, command: Command) => withContext(command, (context) => run(context, options)));
}
