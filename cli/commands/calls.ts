import { DamageError } from '../../adapters/damage.js';
import type { CallQuery, CallRow } from '../../adapters/database/calls.js';
import { callStore } from '../../adapters/database/calls.js';
import { hasOnlyArchives } from '../../postflow/storage/call-list.js';
import type { Context } from '../context.js';
import { formatTable, type Report } from '../output.js';

const cells = (call: CallRow): string[] => [
  call.id,
  new Date(call.started_at).toISOString().slice(0, 19).replace('T', ' '),
  call.flow,
  (call.direction === 'inbound' ? call.from : call.to) ?? (call.simulated ? '' : call.transport),
  call.ended_at === null ? '' : `${Math.round((call.ended_at - call.started_at) / 1000)} s`,
  `${call.outcome ?? 'live'}${call.simulated ? ' (simulated)' : ''}`,
  call.diagnoses.join(', '),
];

export async function run(context: Context, search: string[], query: CallQuery): Promise<Report> {
  const { database, blobs } = await context.storage();
  const page = await callStore(database).list({ ...query, search: search.join(' ') });
  const heading = ['Call', 'Began (UTC)', 'Flow', 'Caller', 'Length', 'Outcome', 'Diagnoses'];
  const more = page.next && `For more, add --after ${page.next}`;
  if (page.calls.length > 0)
    return { json: page, text: formatTable([heading, ...page.calls.map(cells)]), notes: [more] };
  // A database from an early backup is not empty, and still lists no call.
  if (await hasOnlyArchives(database, blobs))
    throw new DamageError(
      'The database lists no call, yet there are archived ones.',
      'Run "riff reindex" to list them.',
    );
  return { json: page, text: '', notes: ['No calls found.'] };
}
