import { readFileSync } from 'node:fs';
import { Command, CommanderError, Option } from 'commander';
import { packagePath } from '../adapters/package-paths.js';
import { messageOf, UserError } from '../adapters/user-error.js';
import { note, printJson } from './output.js';

type CommandModule = { register(program: Command): void };

/** In the order of `riff --help`. Only the command that was asked for is loaded. */
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  init: () => import('./commands/init.js'),
  dev: () => import('./commands/dev.js'),
  prepare: () => import('./commands/prepare.js'),
  publish: () => import('./commands/publish.js'),
  rollback: () => import('./commands/rollback.js'),
  versions: () => import('./commands/versions.js'),
  doctor: () => import('./commands/doctor.js'),
  worker: () => import('./commands/worker.js'),
  gateway: () => import('./commands/gateway.js'),
  check: () => import('./commands/check.js'),
  sim: () => import('./commands/sim.js'),
  call: () => import('./commands/call.js'),
  dial: () => import('./commands/dial.js'),
  control: () => import('./commands/control.js'),
  calls: () => import('./commands/calls.js'),
  debug: () => import('./commands/debug.js'),
  replay: () => import('./commands/replay.js'),
  scenario: () => import('./commands/scenario.js'),
  match: () => import('./commands/match.js'),
  quality: () => import('./commands/quality.js'),
  dream: () => import('./commands/dream.js'),
  certify: () => import('./commands/certify.js'),
  promote: () => import('./commands/promote.js'),
  demo: () => import('./commands/demo.js'),
  actions: () => import('./commands/actions.js'),
  export: () => import('./commands/export.js'),
  erase: () => import('./commands/erase.js'),
  reindex: () => import('./commands/reindex.js'),
  prune: () => import('./commands/prune.js'),
  // COMMANDS
};

function addSharedOptions(command: Command): void {
  command.addOption(new Option('--data <dir>', 'the data folder').env('RIFF_DATA').default('.riff'));
  command.addOption(new Option('--config <file>', 'the project file (default: riff.yaml)').env('RIFF_CONFIG'));
  command.configureHelp({ showGlobalOptions: true });
}

async function buildProgram(args: string[]): Promise<Command> {
  const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const program = new Command('riff').description(description).version(version).exitOverride();
  addSharedOptions(program);
  const asked = Object.entries(COMMANDS).find(([name]) => name === args[0]);
  const modules = await Promise.all(asked ? [asked[1]()] : Object.values(COMMANDS).map((load) => load()));
  for (const { register } of modules) register(program);
  return program;
}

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
  const args = argv.slice(2);
  // A reader that has seen enough, such as `head`, is no error.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
  try {
    await (await buildProgram(args)).parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error, args.includes('--json'));
  }
  exitWhenFlushed();
}
