import { type Command, InvalidArgumentError } from 'commander';
import { withContext } from '../context.js';
import { printJson } from '../output.js';
import type { PublishOptions } from '../publish.js';

/** `10%` or `0.1`. A bare `10` could mean either, and is refused. */
export function parseShare(text: string): number {
  const share = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (share > 0 && share <= 1) return share;
  throw new InvalidArgumentError('A share is written like 10% or 0.1.');
}

export function register(program: Command): void {
  program
    .command('publish')
    .description('make a flow answer new calls, once its check, scenarios and pre-flow pass')
    .argument('<flow>', "a file, a flow's folder, or a Playbook")
    .option('--share <part>', 'give only this part of the callers the new version, such as 10%', parseShare)
    .option('--allow-degraded', 'publish even if content is unavailable, or the offline voice stood in')
    .option('--json', 'print { flow, version, release, prepared, scenarios }')
    .action((path: string, options: PublishOptions & { json?: boolean }, command: Command) =>
      withContext(command, async (context) => {
        const published = await (await import('../publish.js')).publishFlow(context, path, options);
        if (options.json) return printJson(published);
        const { flow, version, release, scenarios } = published;
        const callers = release.canary
          ? `${Number((release.canary.share * 100).toFixed(2))}% of callers; ${release.version} answers the rest`
          : 'new calls';
        const passed = `${scenarios} scenario${scenarios === 1 ? '' : 's'} passed`;
        process.stdout.write(`Published ${flow} (${passed}). Version ${version} answers ${callers}.\n`);
      }),
    );
}
