import { type Command, InvalidArgumentError } from 'commander';
import { DamageError } from '../../adapters/damage.js';
import type { CallQuery, CallRow } from '../../adapters/database/calls.js';
import { type Context, withContext } from '../context.js';
import { formatTable, note, printJson } from '../output.js';

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

const cells = (call: CallRow): string[] => [
  call.id,
  new Date(call.started_at).toISOString().slice(0, 19).replace('T', ' '),
  call.flow,
  (call.direction === 'inbound' ? call.from : call.to) ?? (call.simulated ? '' : call.transport),
  call.ended_at === null ? '' : `${Math.round((call.ended_at - call.started_at) / 1000)} s`,
  `${call.outcome ?? 'live'}${call.simulated ? ' (simulated)' : ''}`,
  call.diagnoses.join(', '),
];

/** A database from an early backup is not empty, and still lists no call. */
async function refuseIfOnlyArchives(context: Context): Promise<void> {
  const { hasOnlyArchives } = await import('../../postflow/storage/call-list.js');
  if (await hasOnlyArchives(await context.database(), await context.blobs()))
    throw new DamageError(
      'The database lists no call, yet there are archived ones.',
      'Run "riff reindex" to list them.',
    );
}

export function register(program: Command): void {
  program
    .command('calls')
    .description('list calls, newest first')
    .argument(
      '[search...]',
      'words to look for: an id, a number, a state, a diagnosis, or something that the caller said',
    )
    .option('--flow <name>', 'only calls to this flow')
    .option('--outcome <outcome>', 'only calls that ended this way')
    .option('--live', 'only calls in progress')
    .option('--diagnosed', 'only calls in which the debugger found a fault')
    .option('--limit <count>', 'calls on a page, up to 1000', count, 50)
    .option('--after <cursor>', 'the page after the one that gave this cursor')
    .option('--json', 'print { calls, next }')
    .action((search: string[], { json, ...query }: CallQuery & { json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const { callStore } = await import('../../adapters/database/calls.js');
        const page = await callStore(await context.database()).list({ ...query, search: search.join(' ') });
        if (page.calls.length === 0) await refuseIfOnlyArchives(context);
        if (json) return printJson(page);
        if (page.calls.length === 0) return note('No calls found.');
        const heading = ['Call', 'Began (UTC)', 'Flow', 'Caller', 'Length', 'Outcome', 'Diagnoses'];
        process.stdout.write(`${formatTable([heading, ...page.calls.map(cells)])}\n`);
        if (page.next) note(`For more, add --after ${page.next}`);
      }),
    );
}
