import type { Command } from 'commander';
import { type Context, withContext } from '../context.js';
import { note, printJson } from '../output.js';

async function prepare(context: Context, path: string, json: boolean): Promise<void> {
  const [preflow, { storedContent }, { describePrepared }, { formatPrepared }] = await Promise.all([
    import('../preflow.js'),
    import('../../preflow/content.js'),
    import('../../preflow/option-table.js'),
    import('../prepared-report.js'),
  ]);
  const flow = await preflow.compileFlow(context, path);
  const { plan } = flow;
  const result = await preflow.prepareFlow(context, flow, await preflow.queueForPreflow(context));
  const served = { plan, config: context.config.config, content: await storedContent(await context.releases(), plan) };
  const { clips, engines } = await context.speech();
  const table = await describePrepared(served, clips);
  if (result.problems.length > 0) process.exitCode = 1;
  if (json) {
    const { costUsd, ...counts } = result;
    return printJson({ flow: plan.name, version: plan.version, voice: engines.voice, ...counts, costUsd, ...table });
  }
  const models = await context.models();
  const summary = `Prepared ${plan.name}, version ${plan.version}, in ${engines.voice}: ${preflow.describePreflow(result)}.`;
  process.stdout.write(`${formatPrepared(table, (model) => models.needs(model))}\n\n${summary}\n`);
  for (const problem of result.problems) note(problem);
}

export function register(program: Command): void {
  program
    .command('prepare')
    .description("fetch a flow's content, render its audio, and print what each option plays")
    .argument('<flow>', "a file, a flow's folder, or a Playbook")
    .option('--json', 'print the tables as JSON')
    .action((path: string, { json = false }, command: Command) =>
      withContext(command, (context) => prepare(context, path, json)),
    );
}
