import type { Command } from 'commander';
import type { Difference } from '../../postflow/replay/rehear.js';
import { withContext } from '../context.js';
import { printJson } from '../output.js';

interface ReplayOptions {
  flow?: string;
  saveScenario?: string;
  json?: boolean;
}

const listed = (effects: string[]): string => effects.join('\n       ') || 'nothing';

const describe = ({ at_ms, visit_id, after, was, now }: Difference): string =>
  [
    `It first goes differently at ${(at_ms / 1000).toFixed(1)} s${visit_id && `, in ${visit_id}`}: ${after}`,
    `  Was: ${listed(was)}`,
    `  Now: ${listed(now)}`,
    'The caller would have met something else from here on, so the rest of the recording shows nothing more.',
  ].join('\n');

export function register(program: Command): void {
  program
    .command('replay')
    .description('run a recorded call again, and exit with 1 where it would now go differently')
    .argument('<call>', "a call's id, `last`, or a history file downloaded from the Temporal UI")
    .option('--flow <flow>', 'hear the recorded words and keys again under this flow')
    .option(
      '--save-scenario <file>',
      'write the call as a regression scenario for --flow, with personal details replaced',
    )
    .option('--json', 'print { id, path, spoken, slots, outcome, same, difference }')
    .action((source: string, { flow, json, saveScenario }: ReplayOptions, command: Command) =>
      withContext(command, async (context) => {
        const { differenceIn, replayCall, summaryOf } = await import('../replaying.js');
        const call = await replayCall(context, source);
        if (saveScenario !== undefined)
          return (await import('../save-scenario.js')).saveScenario(context, call, { flow, file: saveScenario, json });
        const difference = (call && (await differenceIn(context, call, flow))) ?? null;
        const summary = call && summaryOf(call);
        if (difference) process.exitCode = 1;
        if (json) return printJson({ ...summary, same: !difference, difference });
        const what = summary
          ? `Call ${summary.id}: ${summary.path.join(' → ')} (${summary.outcome ?? 'live'})`
          : 'The history is not that of a call.';
        process.stdout.write(`${what}\n${difference ? describe(difference) : 'It goes the same way.'}\n`);
      }),
    );
}
