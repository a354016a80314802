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
    .description('try each configured service, and print its own error with the likely fix')
    .argument('[flow...]', "also try these flows' models (default: the project's flows)")
    .option('--json', 'print { ok, checks: [{ name, status, detail, fix }] }')
    .action((paths: string[], { json = false }, command: Command) =>
      withContext(command, async (context) => {
        const { examine } = await import('../doctor.js');
        const checks = await withProgress('Trying each service', () => examine(context, paths));
        const ok = checks.every(({ status }) => status !== 'failed');
        if (!ok) process.exitCode = 1;
        if (json) printJson({ ok, checks });
        else process.stdout.write(format(checks));
      }),
    );
}
