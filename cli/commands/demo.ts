import type { Command } from 'commander';
import { withContext } from '../context.js';
import { parseAmount } from '../dreaming/options.js';

export function register(program: Command): void {
  program
    .command('demo')
    .description('fill the data folder with simulated calls to a flawed flow, and let dreaming find the flaws')
    .option('--calls <count>', 'how many calls to add', parseAmount, 500)
    .option('--json', 'print what riff dream does, with { path, quality }')
    .action((options: { calls: number; json?: boolean }, command: Command) =>
      withContext(command, async (context) => (await import('../dreaming/demo.js')).runDemo(context, options)),
    );
}
