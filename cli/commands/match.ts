import { createInterface } from 'node:readline';
import { z } from 'zod';
import { messageOf, UsageError } from '../../adapters/user-error.js';
import { listenAt } from '../../engine/analysis/listen-at.js';
import type { Listen, Utterance } from '../../engine/call/listening.js';
import { suggest } from '../../engine/compile/problem.js';
import type { Json } from '../../engine/json.js';
import { canonicalJson } from '../../engine/json.js';
import type { Plan } from '../../engine/plan/plan.js';
import type { Verdict } from '../../engine/understanding/verdict.js';
import { verdictOn } from '../../engine/understanding/verdict.js';
import { groupBy } from '../../postflow/debugger/timeline.js';
import { requireFlow } from '../../preflow/flow-files.js';
import type { Context } from '../context.js';
import { parseNow } from '../instant-option.js';
import { formatTable, note } from '../output.js';

const lineSchema = z.object({
  text: z.string().optional(),
  alternatives: z.array(z.string()).nullish(),
  confidence: z.number().min(0).max(1).nullish(),
  audio: z.string().optional(),
  state: z.string().nullish(),
  now: z.string().nullish(),
  expect: z.json().optional(),
  accept: z.array(z.json()).nullish(),
  kind: z.json().optional(),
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

/** The values that would be right for a line. None, if it should match nothing; undefined, if it does not say. */
function rightValues({ expect, accept }: Line): Json[] | undefined {
  if (expect === undefined && !accept) return undefined;
  return [expect ?? null, ...(accept ?? [])].filter((value) => value !== null);
}

export async function run(
  context: Context,
  flow: string,
  state: string | undefined,
  options: { now?: string },
): Promise<undefined> {
  const { plan } = await requireFlow(flow);
  const defaults = {
    listen: state === undefined ? undefined : listenOf(plan, state),
    now: parseNow(options.now, plan.timezone),
  };
  if (process.stdin.isTTY) note('Type a line such as {"text": "the weather please"}. Ctrl-D ends.');
  const listens = new Map<string, Listen>();
  const listenFor = ({ state }: Line): Listen => {
    const listen = state ? (listens.get(state) ?? listenOf(plan, state)) : defaults.listen;
    if (!listen) throw new Error('it needs "state", since the command names none');
    if (state) listens.set(state, listen);
    return listen;
  };
  const scored: Scored[] = [];
  const print = (value: object) => process.stdout.write(`${JSON.stringify(value)}\n`);
  let number = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (!text.trim()) continue;
    try {
      const line = parseLine(text.trim());
      const listen = listenFor(line);
      const now = line.now ? parseNow(line.now, plan.timezone, '"now":') : defaults.now;
      const utterance = await utteranceOf(line, listen, context);
      const verdict = verdictOn(listen, utterance, now);
      print({ ...verdict, ...(line.audio !== undefined && { heard: utterance }) });
      const right = rightValues(line);
      if (right) scored.push({ ...verdict, right, kind: typeof line.kind === 'string' ? line.kind : '' });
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

export interface Scored extends Pick<Verdict, 'verdict' | 'value'> {
  /** Any of these is right. Empty for a line that should match nothing. */
  right: Json[];
  /** Lines of each kind are scored apart. */
  kind: string;
}

/** A table of more different answers than this (dates, say) is unreadable. */
const MAX_TABLE_LABELS = 24;
const NONE = '(none)';

/** Letter case is no part of a spoken value, and neither are the last digits of two thirds. */
function labelOf(value: Json): string {
  if (value === null) return NONE;
  if (typeof value === 'number') return String(Number(value.toPrecision(14)));
  return (typeof value === 'object' ? canonicalJson(value) : String(value)).toLowerCase();
}

const isRight = ({ value, right }: Scored): boolean => right.some((one) => labelOf(one) === labelOf(value));
const expected = (row: Scored): Json => (isRight(row) ? row.value : (row.right[0] ?? null));

function share(label: string, rows: Scored[], counts: (row: Scored) => boolean): string[] {
  const count = rows.filter(counts).length;
  return [label, `${((100 * count) / rows.length).toFixed(1)}%`, `${count} of ${rows.length}`];
}

/** Rows are what was expected, and columns what was taken with no question. */
function confusion(rows: Scored[]): string[] {
  const taken = rows.filter(({ verdict }) => verdict === 'match').map(({ value }) => value);
  const labels = [...new Set([...rows.map(expected), ...taken].map(labelOf))].filter((label) => label !== NONE).sort();
  if (labels.length > MAX_TABLE_LABELS) return [];
  const body = [...labels, NONE].flatMap((label, index) => {
    const own = rows.filter((row) => labelOf(expected(row)) === label);
    const cell = (counts: (row: Scored) => boolean) => String(own.filter(counts).length || '.');
    const routed = labels.map((other) => cell(({ verdict, value }) => verdict === 'match' && labelOf(value) === other));
    const rest = ['confirm', 'no_match'].map((kind) => cell(({ verdict }) => verdict === kind));
    return own.length > 0 ? [[label === NONE ? label : `${index + 1} ${label}`, ...routed, ...rest]] : [];
  });
  return [
    '',
    formatTable([
      ['expected \\ taken as', ...labels.map((_label, index) => String(index + 1)), 'confirm', 'no_match'],
      ...body,
    ]),
  ];
}

function accuracy(title: string, rows: Scored[]): string {
  const on = rows.filter(({ right }) => right.length > 0);
  const off = rows.filter(({ right }) => right.length === 0);
  const isWrong = (row: Scored) => row.verdict === 'match' && row.value !== null && !isRight(row);
  const onMenu = [
    share('found (right, taken or offered)', on, (row) => row.verdict !== 'no_match' && isRight(row)),
    share('wrong (taken with no question)', on, (row) => row.verdict === 'match' && !isRight(row)),
    share('right, taken at once', on, (row) => row.verdict === 'match' && isRight(row)),
    share('asked to confirm', on, ({ verdict }) => verdict === 'confirm'),
  ];
  const offMenu = [
    share('off-menu, taken', off, isWrong),
    share('off-menu, asked to confirm', off, ({ verdict }) => verdict === 'confirm'),
  ];
  return formatTable([[title, '', ''], ...(on.length > 0 ? onMenu : []), ...(off.length > 0 ? offMenu : [])]);
}

function accuracyReport(rows: Scored[]): string {
  const kinds = [...groupBy(rows, ({ kind }) => kind)].map(
    ([kind, own]) => `\n${accuracy(`Kind: ${kind || NONE}`, own)}`,
  );
  return [accuracy('Accuracy', rows), ...(kinds.length > 1 ? kinds : []), ...confusion(rows)].join('\n');
}
