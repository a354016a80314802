import { type Command, Option } from 'commander';
import { CARRIERS } from '../carriers.js';
import type { SimOptions } from '../sim/options.js';

const WIRES = ['browser', ...CARRIERS.map(({ name }) => name)];

const another = (value: string, earlier: string[] = []) => [...earlier, value];

export function register(program: Command): void {
  program
    .command('sim')
    .description('simulate one call on a virtual clock, with no server; with no steps, you are the caller')
    .argument('<flow>', "a file, a flow's folder, or a Playbook")
    .argument('[steps...]', 'press:42#, say:WORDS, silence or hangup; press@1.5s:4 does not wait for the line')
    .option('--now <time>', "when the call starts, in ISO 8601; with no offset, in the flow's time zone")
    .option('--from <number>', "the caller's number (default: withheld)")
    .option('--to <number>', 'the number called')
    .option('--set <slot=value>', 'a starting value; JSON keeps its type (repeatable)', another)
    .option(
      '--callee <[number=]answer>',
      'the next dialled party: busy, no_answer, failed, machine, or steps joined by ";" (repeatable)',
      another,
    )
    .option('--staff <choice>', 'the next answer to ask_staff (repeatable)', another)
    .option('--no-actions', 'stop at the hang-up, without running deferred work')
    .addOption(new Option('--wire <name>', 'whose messages cross the socket').choices(WIRES))
    .addOption(new Option('--all', 'take every option, and check what is heard on both transports').conflicts('faults'))
    .option('--faults', 'make many calls with random callers and faults, checking every invariant')
    .option('--seed <number>', 'with --faults: the first call (default: random)')
    .option('--calls <number>', 'with --faults: how many calls (default: 500)')
    .option('--real-tools', "with --faults or --scenario: run the flow's own tools, not stand-ins")
    .addOption(new Option('--scenario <file>', 'run again a call that --faults saved').conflicts(['all', 'faults']))
    .option('--json', 'print { id, path, spoken, slots, outcome }')
    .action(async (flow: string, steps: string[], options: SimOptions, command: Command) =>
      (await import('../sim/sim.js')).sim(command, flow, steps, options),
    );
}
