import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import escapeHtml from 'escape-html';
import { claimOf, type Quality, qualityOf, show, traceOf } from './quality.js';
import type { ScenarioResult } from './run.js';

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
