import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { z } from 'zod';
import { requireFlow } from '../../adapters/flow-files.js';
import { messageOf, UsageError } from '../../adapters/user-error.js';
import { suggest } from '../../engine/compile/problem.js';
import { listenAt } from '../../engine/listen-at.js';
import type { Listen, Utterance } from '../../engine/listening.js';
import type { Plan } from '../../engine/plan.js';
import { verdictOn } from '../../engine/understanding/verdict.js';
import { type Context, withContext } from '../context.js';
import { parseNow } from '../instant-option.js';
import { accuracyReport, type Scored } from '../match-report.js';
import { note } from '../output.js';

const lineSchema = z.object({
  text: z.string().optional(),
  alternatives: z.array(z.string()).nullish(),
  confidence: z.number().min(0).max(1).nullish(),
  audio: z.string().optional(),
  expect: z.json().optional(),
});
type Line = z.infer<typeof lineSchema>;

function listenOf(plan: Plan, state: string): Listen {
  const listen = Object.hasOwn(plan.states, state) ? listenAt(plan, state) : undefined;
  if (listen) return listen;
  const asking = Object.values(plan.states).flatMap(({ kind, name }) =>
    kind === 'choose' || kind === 'collect' ? name : [],
  );
  const problem = Object.hasOwn(plan.states, state)
    ? `The state "${state}" asks nothing.`
    : `There is no state "${state}".`;
  throw new UsageError(`${problem} ${suggest(state, asking) || `These listen: ${asking.join(', ') || 'none'}.`}`);
}

function parseLine(text: string): Line {
  const { data, error } = lineSchema.safeParse(JSON.parse(text));
  if (data) return data;
  throw new Error(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
}

async function utteranceOf(
  { text, alternatives, confidence, audio }: Line,
  listen: Listen,
  context: Context,
): Promise<Utterance> {
  if (audio !== undefined) return (await context.speech()).recogniseFile(audio, listen);
  if (text === undefined) throw new Error('it needs "text" or "audio"');
  return { text, alternatives: alternatives ?? [], confidence: confidence ?? undefined };
}

async function matchLines(listen: Listen, now: number, context: Context): Promise<void> {
  const scored: Scored[] = [];
  const print = (value: object) => process.stdout.write(`${JSON.stringify(value)}\n`);
  let number = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (!text.trim()) continue;
    try {
      const line = parseLine(text.trim());
      const utterance = await utteranceOf(line, listen, context);
      const verdict = verdictOn(listen, utterance, now);
      print({ ...verdict, ...(line.audio !== undefined && { heard: utterance }) });
      if (line.expect !== undefined) scored.push({ ...verdict, expect: line.expect });
    } catch (error) {
      // The line is still answered, so that output and input stay in step.
      const message = `Line ${number} cannot be used: ${messageOf(error)}`;
      print({ verdict: 'no_match', value: null, why: { rung: 'error' }, error: message });
      note(message);
      process.exitCode = 1;
    }
  }
  if (scored.length > 0) note(accuracyReport(scored));
}

export function register(program: Command): void {
  program
    .command('match')
    .description('test utterances against a state, with no model: JSON lines in, JSON lines out')
    .argument('<flow>', "a file, a flow's folder, or a Playbook")
    .argument('<state>', 'a Choose, or a Collect (its first slot)')
    .option('--now <time>', 'the time that "tomorrow" counts from, in ISO form')
    .addHelpText(
      'after',
      '\nEach line is { text, alternatives?, confidence? } or { audio: PATH }, with an optional "expect".',
    )
    .action(async (flow: string, state: string, options: { now?: string }, command: Command) => {
      const { plan } = await requireFlow(flow);
      const [listen, now] = [listenOf(plan, state), parseNow(options.now, plan.timezone)];
      if (process.stdin.isTTY) note('Type a line such as {"text": "the weather please"}. Ctrl-D ends.');
      await withContext(command, (context) => matchLines(listen, now, context));
    });
}
