import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../../adapters/user-error.js';
import { formatProblem, hasErrors, sortProblems } from '../../engine/compile/problem.js';
import { readDocument } from '../../engine/compile/source/document.js';
import { isJsonObject } from '../../engine/json.js';
import { inspectExpression, inspectTemplate } from '../../engine/templates/inspect.js';
import { isTemplate } from '../../engine/templates/render.js';
import { parseDuration } from '../../engine/time/duration.js';
import { parseStep } from '../steps.js';

export const SCENARIO_SCHEMA = 'riff_stateful_scenario_v1';
/** What assertions, captures and templates can read. */
const NAMES = 'spoken path slots outcome results errors texts actions backend operations refs'.split(' ');

function problemWith({ error, paths }: ReturnType<typeof inspectTemplate>): string | undefined {
  const [unknown] = paths.find(([root = '']) => !NAMES.includes(root)) ?? [];
  return error ?? (unknown && `There is no "${unknown}". Use one of: ${NAMES.join(', ')}.`);
}

function stepProblem(text: string): string | undefined {
  if (isTemplate(text)) return problemWith(inspectTemplate(text));
  try {
    return parseStep(text).kind === 'audio' ? 'A scenario hears no audio. Use say:WORDS.' : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const checked = (problemIn: (text: string) => string | undefined) =>
  z.string().superRefine((text, context) => {
    const message = problemIn(text);
    if (message) context.addIssue({ code: 'custom', message });
  });

/** YAML reads `say: the weather`, with its space, as a map. */
const joined = (step: unknown) =>
  isJsonObject(step) && Object.keys(step).length === 1 ? Object.entries(step).flat().join(':') : step;

const expression = checked((text) => problemWith(inspectExpression(text)));
const duration = z.string().refine((text) => parseDuration(text) !== undefined, 'Write a duration, such as 10m or 2d.');
const callerSteps = z.array(z.preprocess(joined, checked(stepProblem)));
const data = z.record(z.string(), z.json());
const phone = z.string().regex(/^\+\d{7,15}$/, 'Write it in quotes with its country code, such as "+12025550142".');
const caller = z.strictObject({ phone: phone.nullable().default(null), dials: phone.nullable().default(null) });

const assertion = z.preprocess(
  (written) => (isJsonObject(written) ? written : { exact: written }),
  z
    .strictObject({ exact: z.json().optional(), contains: z.json().optional(), excludes: z.json().optional() })
    .refine((kinds) => Object.keys(kinds).length > 0, 'It needs exact, contains or excludes.'),
);

const toolAnswer = z
  .strictObject({
    value: z.json().optional(),
    fails: z
      .enum(['failed', 'not_started', 'unknown'], 'Use failed, not_started or unknown. Put your own error in "code".')
      .optional(),
    code: z.string().optional(),
    message: z.string().optional(),
  })
  .refine(
    (answer) => ('value' in answer ? Object.keys(answer).length === 1 : 'fails' in answer),
    'Write either "value" alone, or "fails" with an optional "code" and "message".',
  );

const step = z
  .strictObject({
    name: z.string().optional(),
    call: callerSteps.optional(),
    wait: duration.optional(),
    arrange: data.optional(),
    caller: caller.optional(),
    inputs: data.default({}),
    /** Each party that the flow dials, in turn. */
    callees: z.array(z.union([z.enum(['busy', 'no_answer', 'failed', 'machine']), callerSteps])).default([]),
    /** Whether to run the work that the call leaves for later. */
    actions: z.boolean().default(true),
    staff: z.array(z.string()).default([]),
    /** Fixed answers, used in turn, in place of running these tools. */
    tools: z.record(z.string(), z.array(toolAnswer, 'Write a list of answers, such as [{ value: 1 }].')).default({}),
    capture: z.record(z.string(), expression).default({}),
    expect: z.record(z.string(), assertion).default({}),
  })
  .superRefine(({ expect }, context) => {
    for (const subject of Object.keys(expect)) {
      const message = problemWith(inspectExpression(subject));
      if (message) context.addIssue({ code: 'custom', message, path: ['expect', subject] });
    }
  });

const hasExpectation = (steps: z.output<typeof step>[]) => steps.some(({ expect }) => Object.keys(expect).length > 0);

const scenarioSchema = z.strictObject({
  schema: z.literal(SCENARIO_SCHEMA),
  name: z.string().optional(),
  description: z.string().optional(),
  flow: z.string(),
  adapter: z.string().optional(),
  seed: z.json().optional(),
  /** A Tuesday morning, so that a scenario gives the same result on any day. */
  now: z.string().default('2027-03-02T10:00'),
  config: data.default({}),
  caller: caller.prefault({}),
  steps: z.array(step).refine(hasExpectation, 'No step has an expect, so it would prove nothing.'),
});

export type ScenarioStep = z.output<typeof step> & { line: number; toolLines: Record<string, number> };

/** `flow` and `adapter` are absolute paths. */
export type Scenario = Omit<z.output<typeof scenarioSchema>, 'steps'> & { file: string; steps: ScenarioStep[] };

export async function readScenario(file: string): Promise<Scenario> {
  const text = new TextDecoder().decode(await readFile(file));
  const { data: written, top, problems } = readDocument(scenarioSchema, { text, file, asWritten: ['config', 'seed'] });
  if (!written || !top || hasErrors(problems)) {
    throw new UserError(sortProblems(problems).map(formatProblem).join('\n') || `${file} is empty.`);
  }
  const beside = (path: string) => resolve(dirname(file), path);
  const steps = written.steps.map((each, index) => {
    const spot = top.at('steps').at(index);
    const toolLines = Object.keys(each.tools).map((tool) => [tool, spot.at('tools').at(tool).place.line]);
    return { ...each, line: spot.place.line, toolLines: Object.fromEntries(toolLines) };
  });
  return { ...written, file, flow: beside(written.flow), adapter: written.adapter && beside(written.adapter), steps };
}

/** A file itself, or every YAML file under a folder. None if there is no such path. */
export function findScenarios(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found ? [path] : [];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => /\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}
