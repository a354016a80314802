import { writeFile } from 'node:fs/promises';
import { UsageError } from '../../adapters/user-error.js';
import { replayPage } from '../../console/api/replay-page.js';
import { openArchive } from '../../postflow/archive/archive.js';
import type { Context } from '../context.js';
import { note } from '../output.js';

export async function run(context: Context, id: string, { out }: { out: string }): Promise<undefined> {
  const { blobs, database } = await context.storage();
  const evidence = await openArchive({ blobs, database }).read(id);
  if (!evidence) throw new UsageError(`There is no archived call "${id}". \`riff calls\` lists them.`);
  await writeFile(out, await replayPage(evidence, { blobs, clips: (await context.speech()).clips }));
  note(`Wrote ${out}. It holds all that the caller said.`);
}
