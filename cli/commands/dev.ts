import type { Command } from 'commander';
import { withContext } from '../context.js';
import { type Address, withAddressOptions } from '../services/http.js';
import { serviceLifetime } from '../services/lifetime.js';

export function register(program: Command): void {
  withAddressOptions(program.command('dev'), 'the port of the console and the gateway', 8765)
    .description('run Temporal, a worker, the gateway and the console, and reload flows as they are edited')
    .argument('[flow...]', "a file, a flow's folder, or a folder of flows (default: the project's)")
    .action((paths: string[], address: Address, command: Command) =>
      withContext(command, async (context) => {
        const lifetime = serviceLifetime(context.logger);
        const { runDev } = await import('../services/dev.js');
        await runDev(context, paths, address, lifetime);
      }),
    );
}
