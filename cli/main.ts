import { CommanderError } from 'commander';
import { messageOf, UserError } from '../adapters/user-error.js';
import { note, printJson } from './output.js';
import { buildProgram } from './program.js';

function report(error: unknown, wantsJson: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const code = error instanceof UserError && 'code' in error ? error.code : undefined;
  if (wantsJson) printJson({ error: messageOf(error), code });
  // Commander has printed its own message.
  if (error instanceof CommanderError) return 2;
  if (error instanceof UserError) {
    note(error.message);
    return error.exitCode;
  }
  // The system's refusals (a full disk, a missing permission) name their cause and place already.
  const isSystemError = error instanceof Error && 'syscall' in error;
  note(error instanceof Error && !isSystemError ? (error.stack ?? error.message) : messageOf(error));
  return 1;
}

/** A timer or a connection that a user's tool left open must not keep a finished command alive. */
function exitWhenFlushed(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}

export async function main(argv: string[]): Promise<void> {
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await buildProgram().parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error, argv.includes('--json'));
  }
  exitWhenFlushed();
}
