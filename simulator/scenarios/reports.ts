import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import escapeHtml from 'escape-html';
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
function traceOf({ steps, scenario }: ScenarioResult): object[] {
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

const show = (value: Json): string => JSON.stringify(value);

const claimOf = ({ subject, kind }: Check): string => `${subject} ${kind === 'exact' ? 'is' : kind}`;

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

const COLUMNS = ['Result', 'Check', 'Expected', 'Actual'];
const STYLE = `body{font:15px/1.5 system-ui;max-width:70rem;margin:2rem auto;padding:0 1rem;color-scheme:light dark}
table{border-collapse:collapse;width:100%}td,th{border:1px solid #8886;padding:.3rem .6rem;text-align:left;vertical-align:top}
.failed{color:light-dark(#b3261e,#ffb4ab)}`;

/** What both reports say, as plain text. */
function contentOf(quality: Quality) {
  const { checks, flow, steps_not_run: notRun } = quality;
  return {
    title: `${quality.name}: ${quality.passed ? 'passed' : 'failed'}`,
    summary: [
      quality.description ?? '',
      `${checks.total - checks.failed} of ${checks.total} checks passed on ${flow.name} ${flow.version}, with ${quality.backend_operations} backend operations.`,
      notRun > 0 ? `Steps not run after the failure: ${notRun}.` : '',
    ].filter(Boolean),
    steps: quality.steps.map(({ title, passed, caller, call, checks: own }) => ({
      title,
      passed,
      notes: call
        ? [
            `Caller: ${caller.join(', ')}`,
            `Path: ${call.path.join(' → ')}`,
            `Heard: ${call.spoken.join(' ')}`,
            `Ended as ${call.outcome} after ${call.duration_sec} s. Reprompts: ${call.reprompts}.`,
          ]
        : [],
      rows: own.map((check) => [
        check.passed ? 'passed' : 'FAILED',
        claimOf(check),
        show(check.expected),
        show(check.actual),
      ]),
    })),
  };
}

function markdownOf({ title, summary, steps }: ReturnType<typeof contentOf>): string {
  const plain = (text: string) => text.replace(/[\\`*_[\]<>|&#~]/g, '\\$&').replace(/\s+/g, ' ');
  const row = (cells: string[]) => `| ${cells.map(plain).join(' | ')} |`;
  const sections = steps.flatMap(({ title: heading, notes, rows }) => [
    `## ${plain(heading)}`,
    notes.map((note) => `- ${plain(note)}`).join('\n'),
    rows.length > 0 ? [COLUMNS, COLUMNS.map(() => '---'), ...rows].map(row).join('\n') : '',
  ]);
  return `${[`# ${plain(title)}`, ...summary.map(plain), ...sections].filter(Boolean).join('\n\n')}\n`;
}

function htmlOf({ title, summary, steps }: ReturnType<typeof contentOf>): string {
  const each = (tag: string, texts: string[]) => texts.map((text) => `<${tag}>${escapeHtml(text)}</${tag}>`).join('');
  const sections = steps.map(({ title: heading, passed, notes, rows }) => {
    const body = rows.map((cells) => `<tr class="${cells[0]?.toLowerCase()}">${each('td', cells)}</tr>`).join('');
    const table = body && `<table><tr>${each('th', COLUMNS)}</tr>${body}</table>`;
    return `<h2${passed ? '' : ' class="failed"'}>${escapeHtml(heading)}</h2><ul>${each('li', notes)}</ul>${table}`;
  });
  const head = `<!doctype html><html lang="en"><meta charset="utf-8">${each('title', [title])}<style>${STYLE}</style>`;
  return [head, each('h1', [title]), each('p', summary), ...sections, '</html>\n'].join('\n');
}

export async function writeReports(result: ScenarioResult, folder: string): Promise<void> {
  const quality = qualityOf(result);
  const lines = (items: object[]) => items.map((item) => `${JSON.stringify(item)}\n`).join('');
  const files = {
    'trace.jsonl': lines(traceOf(result)),
    'events.jsonl': lines(result.events),
    'quality.json': `${JSON.stringify(quality, null, 2)}\n`,
    'quality.md': markdownOf(contentOf(quality)),
    'quality.html': htmlOf(contentOf(quality)),
  };
  await mkdir(folder, { recursive: true });
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
}
