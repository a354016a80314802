import { randomInt } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { setImmediate as yieldToTimers } from 'node:timers/promises';
import { messageOf, UsageError, UserError } from '../../adapters/user-error.js';
import { formatProblem } from '../../engine/compile/problem.js';
import { summarise } from '../../engine/protocol/fold.js';
import { readScenario, writeScenario } from '../../simulator/faults/scenario-file.js';
import { onceEach, STAND_INS } from '../../simulator/faults/stand-ins.js';
import { fuzz, replay } from '../../simulator/faults/trial.js';
import type { SimulateOptions } from '../../simulator/types.js';
import { printJson } from '../output.js';
import { withProgress } from '../progress.js';
import { closingLines, Narrator } from './narrator.js';
import { type SimOptions, wholeNumber } from './options.js';

const DEFAULT_CALLS = '500';

/** Hundreds of random callers must not reach a real backend or a paid model unasked. */
const withStandIns = (setup: SimulateOptions, { realTools }: SimOptions): SimulateOptions => ({
  ...setup,
  world: { ...STAND_INS, ...(realTools && onceEach(setup.world ?? {})) },
});

export async function fuzzCalls(
  setup: SimulateOptions,
  options: SimOptions & { flow: string; dataDir: string },
): Promise<void> {
  const seed = options.seed === undefined ? randomInt(1_000_000) : wholeNumber('--seed', options.seed, 0);
  const most = wholeNumber('--calls', options.calls ?? DEFAULT_CALLS, 1);
  const { calls, faults, virtualMs, failure } = await withProgress('Calling', (report) =>
    fuzz(withStandIns(setup, options), seed, most, (done) => {
      report(done, most);
      return yieldToTimers();
    }),
  );
  const tally = { seed, calls, mishaps: faults, simulated_sec: Math.round(virtualMs / 1000) };
  if (!failure) {
    const made = `${calls} calls from seed ${seed}, with ${faults} mishaps in ${Math.round(virtualMs / 60_000)} simulated minutes`;
    if (options.json) return printJson({ ok: true, ...tally });
    return void process.stdout.write(`${made}: every invariant held.\n`);
  }

  process.exitCode = 1;
  const { violation } = failure;
  const file = join(options.dataDir, 'faults', `${setup.plan.name}-${failure.seed}.yaml`);
  const text = writeScenario(failure.scenario, `${violation.invariant}: ${violation.message}`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text);
  if (options.json)
    return printJson({ ok: false, ...tally, failure: { seed: failure.seed, ...violation, scenario: file } });
  const again = `riff sim ${options.flow} --scenario ${relative('.', file)}${options.realTools ? ' --real-tools' : ''}`;
  process.stdout.write(
    `Seed ${failure.seed}, call ${calls}, broke an invariant. Shrunk, it is:\n\n${text}\nTo see it again: ${again}\n`,
  );
}

export async function replayScenario(setup: SimulateOptions, file: string, options: SimOptions): Promise<void> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UsageError(`The scenario cannot be read: ${messageOf(error)}`);
  });
  const { scenario, problems } = readScenario(text, file, setup);
  if (!scenario) throw new UserError(problems.map(formatProblem).join('\n'));
  const narrator = new Narrator(scenario.now, (line) => process.stdout.write(line));
  const { call, violation } = await replay({ ...withStandIns(setup, options), onEvent: narrator.hear }, scenario);
  const { half, events } = call.workflow;
  const summary = summarise(half.start.call.id, half.state, events);
  if (violation) process.exitCode = 1;
  if (options.json) return printJson({ ...summary, ok: !violation, ...(violation && { failure: violation }) });
  narrator.flush();
  const verdict = violation ? `Broken: ${violation.invariant}. ${violation.message}` : 'Every invariant held.';
  process.stdout.write(`${closingLines({ summary })}${verdict}\n`);
}
