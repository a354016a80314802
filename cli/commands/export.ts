import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import { withContext } from '../context.js';
import { note } from '../output.js';

export function register(program: Command): void {
  program
    .command('export')
    .description('write a finished call as one self-contained web page')
    .argument('<call>', "the call's id")
    .option('--out <file>', 'where to write it', 'replay.html')
    .action((id: string, { out }: { out: string }, command: Command) =>
      withContext(command, async (context) => {
        const { openArchive } = await import('../../postflow/archive/archive.js');
        const { replayPage } = await import('../../console/api/replay-page.js');
        const blobs = await context.blobs();
        const evidence = await openArchive({ blobs, database: await context.database() }).read(id);
        if (!evidence) throw new UsageError(`There is no archived call "${id}". \`riff calls\` lists them.`);
        await writeFile(out, await replayPage(evidence, { blobs, clips: (await context.speech()).clips }));
        note(`Wrote ${out}. It holds all that the caller said.`);
      }),
    );
}
