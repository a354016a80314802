import type { Command } from 'commander';
import type { Salvage } from '../../adapters/database/sqlite-damage.js';
import { UserError } from '../../adapters/user-error.js';
import type { Reindexed } from '../../postflow/storage/reindex.js';
import { type Context, withContext } from '../context.js';
import { countOf, printJson, someOf } from '../output.js';
import { withProgress } from '../progress.js';

/** What only the database held, by its table. */
const NOT_IN_ARCHIVES = {
  flow_releases: 'What was published, and what a rollback would go back to. Publish each flow again.',
  actions:
    'The staff queue. Promises that wait in Temporal are still kept, but are not shown, and nor are failed ones or open questions. The Temporal UI lists them as "action" workflows.',
  do_not_call: 'The numbers that staff put on the do-not-call list. Add them again before a worker dials anyone.',
  candidates: "Dreaming's candidates and tone scores, and flows' own tables.",
};

async function salvageIfDamaged(context: Context): Promise<Salvage | null> {
  const [{ corruptionIn, salvage }, { sqliteFileOf }] = await Promise.all([
    import('../../adapters/database/sqlite-damage.js'),
    import('../storage-checks.js'),
  ]);
  const file = sqliteFileOf(context.config);
  if (!file || !corruptionIn(file)) return null;
  if (await context.running())
    throw new UserError(
      `The database ${file} is damaged, and a running Riff has it open. Stop Riff, then run this again.`,
    );
  return salvage(file);
}

function describeSalvage({ keptAs, lostTables }: Salvage): string {
  const saved =
    lostTables === null
      ? 'Nothing could be read from it.'
      : `Every table was copied from it${lostTables.length > 0 ? ` but ${lostTables.join(', ')}` : ''}.`;
  return `The database was damaged, and is now ${keptAs}. ${saved} It holds callers' data that "riff erase" cannot reach: delete it when you no longer need it.`;
}

function describe(report: Reindexed, salvaged: Salvage | null, notRebuilt: string[]): string {
  const { listed, added, damaged, neverArchived, withoutArchive, erased, doNotCall } = report;
  const naming = (ids: string[], what: string) => ids.length > 0 && `${what}: ${someOf(ids, 50)}.`;
  return [
    salvaged && describeSalvage(salvaged),
    `Listed ${countOf(listed, 'archived call')}, ${added} of them missing before.`,
    doNotCall.restored > 0 && `Put ${countOf(doNotCall.restored, 'caller')} back on the do-not-call list.`,
    naming(doNotCall.unknown, 'Asked not to be called, with no number that can be read'),
    ...damaged.map(({ id, problem }) => `Call ${id} has a damaged archive. ${problem}`),
    naming(withoutArchive, 'Listed, but with no archive'),
    naming(neverArchived, 'Have files but no manifest, so cannot be listed'),
    damaged.length + withoutArchive.length > 0 &&
      'Restore calls/ID from a backup, or give the call up with "riff erase --call ID".',
    naming(erased, 'Left out because they were erased ("riff prune" deletes their files)'),
    notRebuilt.length > 0 && 'Archives cannot give back:',
    ...notRebuilt.map((text) => `  ${text}`),
  ]
    .filter(Boolean)
    .join('\n');
}

async function run(context: Context, json: boolean): Promise<void> {
  const { reindex } = await import('../../postflow/storage/reindex.js');
  const salvaged = await withProgress('Checking the database', () => salvageIfDamaged(context));
  const storage = { database: await context.uncheckedDatabase(), blobs: await context.blobs() };
  const isLost = (table: string) => salvaged !== null && (salvaged.lostTables?.includes(table) ?? true);
  const report = await withProgress('Reading the archives', (onProgress) =>
    reindex(storage, { onProgress, lostTables: salvaged?.lostTables }),
  );
  const notRebuilt = Object.entries(NOT_IN_ARCHIVES).flatMap(([table, text]) =>
    (salvaged ? isLost(table) : report.wasLost) ? [text] : [],
  );
  if (report.damaged.length + report.withoutArchive.length > 0) process.exitCode = 1;
  if (json) return printJson({ ...report, salvaged, notRebuilt });
  const isStale = report.wasLost && (await context.running());
  const restart = isStale ? '\nRestart Riff, which may still have the lost database open.' : '';
  process.stdout.write(`${describe(report, salvaged, notRebuilt)}${restart}\n`);
}

export function register(program: Command): void {
  program
    .command('reindex')
    .description('rebuild the list of calls and their quality figures from the archives')
    .option('--json', 'print { listed, added, damaged, neverArchived, withoutArchive, erased, notRebuilt, ... }')
    .action(({ json = false }, command: Command) => withContext(command, (context) => run(context, json)));
}
