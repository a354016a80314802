import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { UsageError, UserError } from '../../adapters/user-error.js';
import { printJson } from '../output.js';

interface Options {
  inputs?: string;
  yes?: boolean;
  json?: boolean;
}

function parseInputs(written = '{}'): object {
  try {
    const inputs: unknown = JSON.parse(written);
    if (typeof inputs === 'object' && inputs !== null && !Array.isArray(inputs)) return inputs;
  } catch {
    // Reported below, with the form that is wanted.
  }
  throw new UsageError(`--inputs takes a JSON object, such as '{"name": "Sam"}'.`);
}

/** With nobody to ask, the answer is no. */
async function agrees(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) {
    process.stdin.destroy();
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
}

export function register(program: Command): void {
  program
    .command('dial')
    .description('have a flow call a number, after asking you')
    .argument('<flow>', "a file, a flow's folder, or the name of a running flow")
    .argument('<number>', 'with its country code, such as +12025550142')
    .option('--inputs <json>', "values for the flow's input slots")
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print { id }')
    .action(async (flow: string, to: string, options: Options, command: Command) => {
      const inputs = parseInputs(options.inputs);
      const [{ withContext }, { withServedFlow }, { requestDial }] = await Promise.all([
        import('../context.js'),
        import('../served-flow.js'),
        import('../caller/requests.js'),
      ]);
      await withContext(command, async (context) => {
        if (!(await context.running()))
          throw new UserError('Start riff dev or riff gateway on this data folder first.');
        // Only the running process knows whether it has a carrier, so every number is treated as real.
        if (
          !options.yes &&
          !(await agrees(`Call ${to} with ${flow}? With a carrier set up, this rings a real phone.`))
        ) {
          throw new UserError('Nothing was dialled. Answer y, or pass --yes.');
        }
        const { id } = await withServedFlow(context, flow, (riff) =>
          requestDial(riff, { flow: riff.reference, to, inputs }),
        );
        if (options.json) printJson({ id });
        else process.stdout.write(`Dialling. When the call is over: riff debug ${id}\n`);
      });
    });
}
