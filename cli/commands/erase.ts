import type { Command } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import { isCallId } from '../../postflow/archive/files.js';
import type { Erasure } from '../../postflow/privacy/erase.js';
import { countOf, printJson, someOf } from '../output.js';

interface Options {
  call?: string;
  dryRun?: boolean;
  wait: boolean;
  json?: boolean;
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

function describe(erasure: Erasure, dryRun: boolean, setAside: string[], inTemporal: string | false): string {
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
  return [...(calls.length > 0 ? found : ['No call was found.']), kept, ...beyond].filter(Boolean).join('\n');
}

export function register(program: Command): void {
  program
    .command('erase')
    .description("delete one caller's calls, recordings, actions and workflows, for good")
    .argument('[number]', 'with its country code, such as +12025550142')
    .option('--call <id>', 'one call instead, with all that it led to')
    .option('--dry-run', 'only say what would be erased')
    .option('--no-wait', 'do not wait for Temporal to carry out its deletions')
    .option(
      '--json',
      'print { calls, files, rows, workflows, actionsStopped, workflowsPending, onDoNotCallList, unidentified }',
    )
    .action(async (number: string | undefined, { call, dryRun = false, wait, json }: Options, command: Command) => {
      if ((number === undefined) === (call === undefined)) throw new UsageError('Give a phone number, or --call ID.');
      if (call !== undefined && !isCallId(call)) throw new UsageError(`${JSON.stringify(call)} is not a call's id.`);
      const [{ withContext }, { withProgress }, { requireNumber }, { erase }, { databasesSetAside }] =
        await Promise.all([
          import('../context.js'),
          import('../progress.js'),
          import('../../adapters/database/do-not-call.js'),
          import('../../postflow/privacy/erase.js'),
          import('../storage-checks.js'),
        ]);
      const who = call === undefined ? { number: requireNumber(number ?? '') } : { callId: call };
      await withContext(command, async (context) => {
        const storage = await context.storage();
        const { client, isEmbedded, clearDeleted } = await context.temporal();
        const stores = { ...storage, client };
        const options = { dryRun, waitMs: wait ? TEMPORAL_WAIT_MS : 0 };
        const erasure = await withProgress(dryRun ? 'Looking' : 'Erasing', () => erase(stores, who, options));
        const inTemporal = !dryRun && describeTemporal(erasure, isEmbedded, clearDeleted());
        if (json) printJson(erasure);
        else process.stdout.write(`${describe(erasure, dryRun, databasesSetAside(context.config), inTemporal)}\n`);
      });
    });
}
