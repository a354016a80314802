import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Salvage } from '../../adapters/database/sqlite-damage.js';
import { corruptionIn, salvage } from '../../adapters/database/sqlite-damage.js';
import { probeTemporal } from '../../adapters/temporal/client.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { Storage } from '../../postflow/archive/files.js';
import type { Reindexed } from '../../postflow/storage/reindex.js';
import { reindex } from '../../postflow/storage/reindex.js';
import { restoreQueue } from '../../postflow/storage/restore-queue.js';
import type { Context } from '../context.js';
import { countOf, type Lines, type Report, someOf } from '../output.js';
import { withProgress } from '../progress.js';
import { sqliteFileOf } from '../storage-checks.js';
import { externalTemporal } from '../temporal.js';

/** What only the database held, by its table. */
const NOT_IN_ARCHIVES = {
  flow_releases: 'What was published, and what a rollback would go back to. Publish each flow again.',
  actions:
    'Entries of the staff queue that Temporal no longer has, and what staff did about failed ones: check before you retry one.',
  do_not_call: 'The numbers that staff put on the do-not-call list. Add them again before a worker dials anyone.',
  candidates: "Dreaming's candidates and tone scores, and flows' own tables.",
};

async function salvageIfDamaged(context: Context): Promise<Salvage | null> {
  const file = sqliteFileOf(context.config);
  if (!file || !corruptionIn(file)) return null;
  if (await context.running())
    throw new UserError(
      `The database ${file} is damaged, and a running Riff has it open. Stop Riff, then run this again.`,
    );
  return salvage(file);
}

type Queue = { restored: number } | { problem: string };

/** The list of calls is mended by now, and must not wait on Temporal. */
async function restoreStaffQueue(context: Context, storage: Storage): Promise<Queue> {
  if (!externalTemporal(context.config) && !existsSync(join(context.dataDir, 'temporal'))) return { restored: 0 };
  try {
    const temporal = await context.temporal();
    await probeTemporal(temporal.settings);
    return { restored: await withProgress('Reading the promises in Temporal', () => restoreQueue(storage, temporal)) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function describeQueue(queue: Queue): string | false {
  if ('problem' in queue)
    return `The staff queue could not be rebuilt from Temporal. Run this again once that is mended: ${queue.problem}`;
  return (
    queue.restored > 0 && `Put ${countOf(queue.restored, 'entry', 'entries')} back in the staff queue, from Temporal.`
  );
}

function describeSalvage({ keptAs, lostTables }: Salvage): string {
  const saved =
    lostTables === null
      ? 'Nothing could be read from it.'
      : `Every table was copied from it${lostTables.length > 0 ? ` but ${lostTables.join(', ')}` : ''}.`;
  return `The database was damaged, and is now ${keptAs}. ${saved} It holds callers' data that "riff erase" cannot reach: delete it when you no longer need it.`;
}

function describe(report: Reindexed & { salvaged: Salvage | null; queue: Queue; notRebuilt: string[] }): Lines {
  const { salvaged, queue, notRebuilt } = report;
  const { listed, added, damaged, neverArchived, withoutArchive, erased, doNotCall } = report;
  const naming = (ids: string[], what: string) => ids.length > 0 && `${what}: ${someOf(ids, 50)}.`;
  return [
    salvaged && describeSalvage(salvaged),
    `Listed ${countOf(listed, 'archived call')}, ${added} of them missing before.`,
    describeQueue(queue),
    doNotCall.restored > 0 && `Put ${countOf(doNotCall.restored, 'caller')} back on the do-not-call list.`,
    naming(doNotCall.unknown, 'Asked not to be called, with no number that can be read'),
    ...damaged.map(({ id, problem }) => `Call ${id} has a damaged archive. ${problem}`),
    naming(withoutArchive, 'Listed, but with no archive'),
    naming(neverArchived, 'Have files but no manifest, so cannot be listed'),
    damaged.length + withoutArchive.length > 0 &&
      'Restore calls/ID from a backup, or give the call up with "riff erase --call ID".',
    naming(erased, 'Left out because they were erased ("riff prune" deletes their files)'),
    notRebuilt.length > 0 && 'This cannot be rebuilt:',
    ...notRebuilt.map((text) => `  ${text}`),
  ];
}

export async function run(context: Context): Promise<Report> {
  const salvaged = await withProgress('Checking the database', () => salvageIfDamaged(context));
  const storage = { database: await context.uncheckedDatabase(), blobs: await context.blobs() };
  const isLost = (table: string) => salvaged !== null && (salvaged.lostTables?.includes(table) ?? true);
  const report = await withProgress('Reading the archives', (onProgress) =>
    reindex(storage, { onProgress, lostTables: salvaged?.lostTables }),
  );
  const notRebuilt = Object.entries(NOT_IN_ARCHIVES).flatMap(([table, text]) =>
    (salvaged ? isLost(table) : report.wasLost) ? [text] : [],
  );
  const whole = { ...report, salvaged, queue: await restoreStaffQueue(context, storage), notRebuilt };
  const isStale = report.wasLost && (await context.running());
  const restart = isStale && 'Restart Riff, which may still have the lost database open.';
  return {
    json: whole,
    text: [...describe(whole), restart],
    failed: report.damaged.length + report.withoutArchive.length > 0,
  };
}
