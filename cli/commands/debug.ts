import { accountOf } from '../../postflow/debugger/account.js';
import { runCommand } from '../../postflow/debugger/commands.js';
import { project } from '../../postflow/debugger/project.js';
import { findCall } from '../archived-call.js';
import type { Context } from '../context.js';
import type { Report } from '../output.js';

export async function run(context: Context, name: string, { command }: { command?: unknown }): Promise<Report> {
  const { archive, evidence } = await findCall(context, name);
  if (command !== undefined)
    return { json: await runCommand(evidence, command, (note) => archive.annotate(evidence.manifest.call_id, note)) };
  const projection = project(evidence);
  return { json: projection, text: accountOf(projection) };
}
