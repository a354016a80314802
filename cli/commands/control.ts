import { Argument, type Command } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import type { Command as Order } from '../../engine/machine/commands.js';
import { printJson } from '../output.js';

function orderOf(action: Order['action'], name: string | undefined): Order {
  if (action === 'end' && name === undefined) return { action };
  if (action === 'end' || name === undefined)
    throw new UsageError('Write one of: riff control CALL end, CALL redirect STATE, or CALL event NAME.');
  return action === 'redirect' ? { action, to: name } : { action, name };
}

export function register(program: Command): void {
  program
    .command('control')
    .description('end a live call, send it to another state, or raise an event in it')
    .argument('<call>', "a live call's id")
    .addArgument(new Argument('<action>').choices(['end', 'redirect', 'event']))
    .argument('[name]', 'the state or the event')
    .option('--json', 'print { id, state, outcome }')
    .action(async (call: string, action: Order['action'], name: string | undefined, options, command: Command) => {
      const order = orderOf(action, name);
      const id = call.replace(/^call-/, '');
      const [{ withContext }, { sendCommand }] = await Promise.all([
        import('../context.js'),
        import('../../gateway/control.js'),
      ]);
      await withContext(command, async (context) => {
        const reply = await sendCommand((await context.temporal()).client, id, order);
        if (options.json) printJson({ id, ...reply });
        else
          process.stdout.write(
            reply.outcome ? `The call is ending as ${reply.outcome}.\n` : `The call is in ${reply.state}.\n`,
          );
      });
    });
}
