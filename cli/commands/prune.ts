import { prune, pruneLocalCopies } from '../../postflow/storage/prune.js';
import type { Context } from '../context.js';
import { countOf, type Report, someOf } from '../output.js';
import { withProgress } from '../progress.js';

export async function run(context: Context, { now: immediately = false, dryRun = false }): Promise<Report> {
  const [storage, temporal] = [await context.storage(), await context.reachTemporal()];
  const prepared = { versions: await context.versions(), clips: (await context.speech()).clips };
  const parts = { ...storage, ...prepared, client: temporal.client, config: context.config.config };
  const pruned = await withProgress('Looking for what is unused', () => prune(parts, { dryRun, immediately }));
  const { length: unpacked } = await pruneLocalCopies(storage, context.dataDir, dryRun);

  const { versions, clips, erasedAgain, heldBack } = pruned;
  const both = (count: 'deleted' | 'waiting') =>
    `${countOf(versions[count], 'version')} and ${countOf(clips[count], 'clip')}`;
  const lines = [
    `${dryRun ? 'This would delete' : 'Deleted'} ${both('deleted')}, and ${countOf(unpacked, 'unpacked copy', 'unpacked copies')}.`,
    versions.waiting + clips.waiting > 0 && `Unused for less than a day, and kept without --now: ${both('waiting')}.`,
    erasedAgain.length > 0 && `Erased calls that had files again: ${someOf(erasedAgain)}.`,
    ...heldBack,
  ];
  return { json: { ...pruned, unpacked }, text: lines };
}
