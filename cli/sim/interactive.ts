import { createInterface } from 'node:readline';
import { UsageError } from '../../adapters/user-error.js';
import { parseStep, type Step } from '../../simulator/steps.js';
import type { Caller } from '../../simulator/types.js';
import { note } from '../output.js';

const HELP = 'Type keys (42#) or words, or any step. An empty line is silence, and Ctrl-D hangs up.';

function stepOf(line: string): Step {
  if (line === '') return { kind: 'silence' };
  if (/^[\d*#]+$/.test(line)) return { kind: 'press', keys: line };
  const isStep = /^(?:(?:press|say|audio)(?:@[^:]*)?:|(?:silence|hangup)(?:@|$))/i.test(line);
  const step: Step = isStep ? parseStep(line) : { kind: 'say', text: line };
  if (step.kind === 'audio') throw new UsageError('A simulation hears no audio. Type the words.');
  return step;
}

/** A caller who reads standard input, a step to a line. `beforeAsking` shows what has been said. */
export function interactiveCaller(beforeAsking: () => void): { caller: Caller; close(): void } {
  const { stdin, stderr } = process;
  const reader = createInterface({ input: stdin, output: stdin.isTTY ? stderr : undefined, prompt: '> ' });
  const lines = reader[Symbol.asyncIterator]();
  if (stdin.isTTY) note(HELP);
  async function caller(): Promise<Step | undefined> {
    beforeAsking();
    for (;;) {
      if (stdin.isTTY) reader.prompt();
      const { value, done } = await lines.next();
      if (done) return undefined;
      try {
        return stepOf(value.trim());
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        note(error.message);
      }
    }
  }
  return { caller, close: () => reader.close() };
}
