import type { Command } from 'commander';
import { UsageError } from '../../adapters/user-error.js';
import { parseStep, StepError } from '../../simulator/steps.js';
import { printJson } from '../output.js';

interface Options {
  json?: boolean;
  from?: string;
  save?: string;
}

function parseSteps(written: string[]) {
  try {
    return written.map(parseStep);
  } catch (error) {
    throw error instanceof StepError ? new UsageError(error.message) : error;
  }
}

export function register(program: Command): void {
  program
    .command('call')
    .description('make one real call, with audio, through the running stack')
    .argument('<flow>', "a file, a flow's folder, or the name of a running flow")
    .argument('[steps...]', 'press:42#, say:WORDS, audio:FILE.wav, silence or hangup; press@1.5s:4 does not wait')
    .option('--from <number>', "the caller's number (default: withheld)")
    .option('--save <file>', 'write what the caller heard to a WAV file')
    .option('--json', 'print { id, path, spoken, slots, outcome }')
    .action(async (flow: string, written: string[], { json, from, save }: Options, command: Command) => {
      const steps = parseSteps(written);
      const [{ withContext }, { makeScriptedCall }] = await Promise.all([
        import('../context.js'),
        import('../caller/scripted-call.js'),
      ]);
      await withContext(command, async (context) => {
        const summary = await makeScriptedCall(context, { flow, steps, from, save, live: !json });
        if (json) return printJson(summary);
        const { id, path, slots, outcome } = summary;
        const lines = [`Path: ${path.join(' > ')}`, `Slots: ${JSON.stringify(slots)}`, `Outcome: ${outcome}`];
        process.stdout.write(`${lines.join('\n')}\nCall: ${id}\n`);
      });
    });
}
