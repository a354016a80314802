import { UsageError, UserError } from '../../adapters/user-error.js';
import { requestDial } from '../caller/requests.js';
import type { Context } from '../context.js';
import { agrees, type Report } from '../output.js';
import { serveFlow } from '../served-flow.js';

function parseInputs(written = '{}'): object {
  try {
    const inputs: unknown = JSON.parse(written);
    if (typeof inputs === 'object' && inputs !== null && !Array.isArray(inputs)) return inputs;
  } catch {
    // Reported below, with the form that is wanted.
  }
  throw new UsageError(`--inputs takes a JSON object, such as '{"name": "Sam"}'.`);
}

export async function run(
  context: Context,
  flow: string,
  to: string,
  options: { inputs?: string; yes?: boolean },
): Promise<Report> {
  const inputs = parseInputs(options.inputs);
  if (!(await context.running())) throw new UserError('Start riff dev or riff gateway on this data folder first.');
  // Only the running process knows whether it has a carrier, so every number is treated as real.
  const question = `Call ${to} with ${flow}? With a carrier set up, this rings a real phone. [y/N]`;
  if (!options.yes && !(await agrees(question))) throw new UserError('Nothing was dialled. Answer y, or pass --yes.');
  const riff = await serveFlow(context, flow);
  const { id } = await requestDial(riff, { flow: riff.reference, to, inputs });
  return { json: { id }, text: `Dialling. When the call is over: riff debug ${id}` };
}
