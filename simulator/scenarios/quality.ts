import type { Json } from '../../engine/json.js';
import type { Check } from './checks.js';
import { SCENARIO_SCHEMA } from './file.js';
import type { ScenarioResult, StepResult } from './run.js';

const titleOf = ({ number, step }: StepResult): string => `Step ${number}${step.name ? `: ${step.name}` : ''}`;

function callQuality({ summary, events, state }: NonNullable<StepResult['call']>) {
  const count = (...types: string[]) => events.filter(({ type }) => types.includes(type)).length;
  return {
    ...summary,
    duration_sec: Math.round((state.now - state.startedAt) / 100) / 10,
    inputs: count('transcription', 'key_pressed'),
    reprompts: count('reprompt'),
    tool_calls: count('tool_called'),
  };
}

export type Quality = ReturnType<typeof qualityOf>;

/** `quality.json`, which the other two reports are written from. */
export function qualityOf({ name, scenario, flow, passed, steps, events }: ScenarioResult) {
  const checks = steps.flatMap((step) => step.checks);
  return {
    schema: SCENARIO_SCHEMA,
    name,
    description: scenario.description ?? null,
    file: scenario.file,
    flow,
    passed,
    checks: { total: checks.length, failed: checks.filter((check) => !check.passed).length },
    steps_not_run: scenario.steps.length - steps.length,
    backend_operations: events.length,
    steps: steps.map((result) => ({
      step: result.number,
      title: titleOf(result),
      line: result.step.line,
      passed: result.checks.every((check) => check.passed),
      caller: result.taken,
      call: result.call ? callQuality(result.call) : null,
      checks: result.checks,
    })),
  };
}

/** `trace.jsonl`. A step's line holds what `riff sim` needs to make the same call. */
export function traceOf({ steps, scenario }: ScenarioResult): object[] {
  return steps.flatMap(({ number, step, startedAt, taken, call, captured, checks }) => [
    {
      type: 'step',
      step: number,
      name: step.name ?? null,
      now: new Date(startedAt).toISOString(),
      arrange: step.arrange ?? null,
      from: (step.caller ?? scenario.caller).phone,
      caller_steps: taken,
      call: call?.summary ?? null,
      captured,
    },
    ...checks.map((check) => ({ type: 'check', step: number, ...check })),
  ]);
}

export const show = (value: Json): string => JSON.stringify(value);

export const claimOf = ({ subject, kind }: Check): string => `${subject} ${kind === 'exact' ? 'is' : kind}`;

/** Each failed check, with its step, what was expected and what there was. */
export function failuresOf({ file, steps }: Quality): string[] {
  return steps.flatMap(({ title, line, checks, call }) => {
    const failed = checks.filter(({ passed }) => !passed);
    if (failed.length === 0) return [];
    const lines = failed.flatMap((check) => [
      `  Expected: ${claimOf(check)} ${show(check.expected)}`,
      `  Actual:   ${show(check.actual)}`,
    ]);
    return [`${file}:${line}: ${title}`, ...lines, ...(call ? [`  Path:     ${call.path.join(' → ')}`] : [])];
  });
}
