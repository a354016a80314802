import type { Command } from 'commander';
import type { Probe } from '../../adapters/models/types.js';
import { withContext } from '../context.js';
import { formatTable, printJson } from '../output.js';
import { withProgress } from '../progress.js';

function format(checks: Probe[]): string {
  const rows = checks.flatMap(({ status, name, detail, fix }) => [
    [status === 'failed' ? 'FAILED' : status, name, detail],
    ...(fix ? [['', '', `Fix: ${fix}`]] : []),
  ]);
  return `${formatTable(rows)}\n`;
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('try each configured service and check the stored data, and print each error with its fix')
    .argument('[flow...]', "also try these flows' models (default: the project's flows)")
    .option('--accept-lost-keys', 'give up the data that needs a missing key, so that Riff starts without it')
    .option('--json', 'print { ok, checks: [{ name, status, detail, fix }] }')
    .action((paths: string[], { json = false, acceptLostKeys = false }, command: Command) =>
      withContext(command, async (context) => {
        const { examine } = await import('../doctor.js');
        const checks = await withProgress('Trying each service', () => examine(context, paths, { acceptLostKeys }));
        const ok = checks.every(({ status }) => status !== 'failed');
        if (!ok) process.exitCode = 1;
        if (json) printJson({ ok, checks });
        else process.stdout.write(format(checks));
      }),
    );
}
