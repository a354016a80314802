import type { Command } from 'commander';
import { type Context, withContext } from '../context.js';
import { note, printJson } from '../output.js';

async function rollback(context: Context, flow: string, json: boolean): Promise<void> {
  const [{ rollBack }, { requireDatabase, untilGatewaysKnow }] = await Promise.all([
    import('../../preflow/releases.js'),
    import('../services/readiness.js'),
  ]);
  const releases = await context.releases();
  await requireDatabase(context);
  const { from, to } = await rollBack(releases, flow);
  await untilGatewaysKnow(context);
  const undone = from.canary?.version ?? from.version;
  const { undoPromotion } = await import('../../postflow/dreaming/promote.js');
  const restored = await undoPromotion({ database: await context.database() }, flow, undone);
  if (restored) note(restored);
  if (json) printJson({ flow, version: to.version, undone, release: to });
  else process.stdout.write(`Rolled ${flow} back from ${undone}. Version ${to.version} answers new calls.\n`);
}

export function register(program: Command): void {
  program
    .command('rollback')
    .description('undo the latest publish of a flow; run it again to go further back')
    .argument('<name>', "the flow's name")
    .option('--json', 'print { flow, version, undone, release }')
    .action((flow: string, { json = false }, command: Command) =>
      withContext(command, (context) => rollback(context, flow, json)),
    );
}
