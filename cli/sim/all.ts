import { isAllTalk } from '../../engine/plan/talk.js';
import type { Step } from '../../simulator/steps.js';
import type { SimulateOptions } from '../../simulator/types.js';
import { walkEveryOption } from '../../simulator/walk/every-option.js';
import { formatTable, printJson } from '../output.js';

const MAX_CELL_CHARS = 70;

const shortened = (text: string): string =>
  text.length > MAX_CELL_CHARS ? `${text.slice(0, MAX_CELL_CHARS - 1)}…` : text;

export async function simulateAll(setup: SimulateOptions, opening: Step[], json: boolean): Promise<void> {
  const { options, unreached } = await walkEveryOption(setup, opening);
  const failed = options.filter(({ problems }) => problems.length > 0).length;
  if (failed > 0) process.exitCode = 1;
  if (json) return printJson({ ok: failed === 0, options, unreached });

  const rows = options.map(({ state, option, key, path, spoken, audio_sec, problems }) => [
    problems.length > 0 ? 'FAIL' : 'ok',
    state,
    key ?? '',
    option,
    path[0] ?? state,
    `${audio_sec} s`,
    shortened(spoken.join(' ')),
  ]);
  const remarks = options.flatMap(({ state, option, steps, problems, warnings }) => [
    ...problems.map((problem) => `${state}.${option}: ${problem} (${steps.join(' ')})`),
    ...warnings.map((warning) => `${state}.${option}: warning: ${warning}`),
  ]);
  if (unreached.length > 0) {
    remarks.push(`Not reached: ${unreached.join(', ')}. Give steps, --from or --now that lead there.`);
  }
  const table = formatTable([['', 'State', 'Key', 'Option', 'Goes to', 'Audio', 'The caller hears'], ...rows]);
  const how = isAllTalk(setup.plan)
    ? 'ways out of open conversations tried'
    : 'options taken by key and by voice, on both transports';
  if (setup.plan.talk)
    remarks.push(
      'Stand-ins played the Director and the Talker, so this shows routes and fixed lines, not what a model would do.',
    );
  const urgent = setup.plan.interrupts.some((each) => each.urgent) ? ', with urgent interrupts in every state' : '';
  const total = `${options.length} ${how}${urgent}: ${failed || 'none'} failed.`;
  process.stdout.write(`${[...(rows.length > 0 ? [table, ''] : []), ...remarks, total].join('\n')}\n`);
}
