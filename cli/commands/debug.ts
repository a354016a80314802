import { type Command, InvalidArgumentError } from 'commander';
import { messageOf } from '../../adapters/user-error.js';
import { withContext } from '../context.js';
import { printJson } from '../output.js';

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}. Write it like '{"action":"list_visits"}'.`);
  }
}

export function register(program: Command): void {
  program
    .command('debug')
    .description('explain a call from its archive')
    .argument('<call>', "a call's id, or `last`")
    .option(
      '--command <json>',
      'run one action and print its result: list_visits, list_diagnoses, compare_visits, rewind_to_first_divergence, inspect_pause_gaps, record_issue',
      parseJson,
    )
    .option('--json', 'print the whole projection')
    .action((name: string, options: { command?: unknown; json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const { archive, evidence } = await (await import('../archived-call.js')).findCall(context, name);
        if (options.command !== undefined) {
          const { runCommand } = await import('../../postflow/debugger/commands.js');
          return printJson(
            await runCommand(evidence, options.command, (note) => archive.annotate(evidence.manifest.call_id, note)),
          );
        }
        const projection = (await import('../../postflow/debugger/project.js')).project(evidence);
        if (options.json) return printJson(projection);
        process.stdout.write(`${(await import('../../postflow/debugger/account.js')).accountOf(projection)}\n`);
      }),
    );
}
