import { parseStep } from '../../simulator/steps.js';
import { makeScriptedCall } from '../caller/scripted-call.js';
import type { Context } from '../context.js';
import type { Report } from '../output.js';
import { closingLines } from '../sim/narrator.js';

interface Options {
  json?: boolean;
  from?: string;
  save?: string;
}

export async function run(
  context: Context,
  flow: string,
  written: string[],
  { json, from, save }: Options,
): Promise<Report> {
  const summary = await makeScriptedCall(context, { flow, steps: written.map(parseStep), from, save, live: !json });
  return { json: summary, text: `${closingLines({ summary, actions: [] })}Call: ${summary.id}` };
}
