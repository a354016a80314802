import type { Command } from 'commander';
import { printJson } from '../output.js';
import { parseSteps } from '../steps.js';

interface Options {
  json?: boolean;
  from?: string;
  save?: string;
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
        const { closingLines } = await import('../sim/narrator.js');
        process.stdout.write(`${closingLines({ summary, actions: [] })}Call: ${summary.id}\n`);
      });
    });
}
