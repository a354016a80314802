import { requireNumber } from '../../adapters/database/do-not-call.js';
import { UsageError } from '../../adapters/user-error.js';
import { isCallId } from '../../postflow/archive/files.js';
import type { Erasure } from '../../postflow/privacy/erase.js';
import { erase } from '../../postflow/privacy/erase.js';
import type { Context } from '../context.js';
import { countOf, type Lines, type Report, someOf } from '../output.js';
import { withProgress } from '../progress.js';
import { databasesSetAside } from '../storage-checks.js';

interface Options {
  call?: string;
  dryRun?: boolean;
  wait: boolean;
}

/** Temporal deletes a run that has only just closed once its own queues have caught up, which can take a minute. */
const TEMPORAL_WAIT_MS = 120_000;

function describeTemporal({ workflows, workflowsPending }: Erasure, isEmbedded: boolean, isCleared: boolean) {
  if (workflows === 0) return false;
  if (!isEmbedded) return "Temporal's own database may hold the deleted histories until it reuses their space.";
  return (
    (workflowsPending > 0 || !isCleared) &&
    "Temporal's file may hold the data for now. Run this again in a minute, with Riff running, to clear it."
  );
}

function describe(erasure: Erasure, dryRun: boolean, setAside: string[], inTemporal: string | false): Lines {
  const { calls, files, rows, workflows, actionsStopped, workflowsPending, onDoNotCallList } = erasure;
  const tables = Object.entries(rows).map(([table, count]) => `${table} ${count}`);
  const found = [
    dryRun ? 'This would erase:' : 'Erased:',
    `  Calls: ${calls.join(', ')}`,
    `  Archive and recording files: ${files}`,
    `  Other rows: ${tables.join(', ') || 'none'}`,
    `  Workflows: ${workflows}`,
    actionsStopped.length > 0 && `  Unfinished actions: ${actionsStopped.join(', ')}`,
    workflowsPending > 0 && `Temporal has accepted every deletion, and has yet to carry out ${workflowsPending}.`,
    inTemporal,
  ];
  const kept =
    onDoNotCallList && 'The number stays on the do-not-call list. "riff actions do-not-call --remove" takes it off.';
  const unknown = erasure.unidentified.map(({ id, startedAt }) => `${id} (${new Date(startedAt).toISOString()})`);
  const beyond = [
    unknown.length > 0 &&
      `Nothing says who made ${countOf(unknown.length, 'call')} that Temporal never recorded: ${someOf(unknown, 50)}. "riff erase --call ID" erases one.`,
    ...setAside.map((file) => `The damaged database ${file} may still hold this caller's data. Delete it.`),
  ];
  return [...(calls.length > 0 ? found : ['No call was found.']), kept, ...beyond];
}

export async function run(
  context: Context,
  number: string | undefined,
  { call, dryRun = false, wait }: Options,
): Promise<Report> {
  if ((number === undefined) === (call === undefined)) throw new UsageError('Give a phone number, or --call ID.');
  if (call !== undefined && !isCallId(call)) throw new UsageError(`${JSON.stringify(call)} is not a call's id.`);
  const who = call === undefined ? { number: requireNumber(number ?? '') } : { callId: call };
  const storage = await context.storage();
  const { client, isEmbedded, clearDeleted } = await context.temporal();
  const options = { dryRun, waitMs: wait ? TEMPORAL_WAIT_MS : 0 };
  const erasure = await withProgress(dryRun ? 'Looking' : 'Erasing', () => erase({ ...storage, client }, who, options));
  const inTemporal = !dryRun && describeTemporal(erasure, isEmbedded, clearDeleted());
  return { json: erasure, text: describe(erasure, dryRun, databasesSetAside(context.config), inTemporal) };
}
