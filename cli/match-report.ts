import type { Json } from '../engine/json.js';
import type { Verdict } from '../engine/understanding/verdict.js';
import { formatTable } from './output.js';

export interface Scored extends Pick<Verdict, 'verdict' | 'value'> {
  /** Null for a line that should match nothing. */
  expect: Json;
}

/** A table of more different answers than this (dates, say) is unreadable. */
const MAX_TABLE_LABELS = 24;
const NONE = '(none)';

const labelOf = (value: Json): string => (value === null ? NONE : String(value));

function share(label: string, rows: Scored[], counts: (row: Scored) => boolean): string[] {
  const count = rows.filter(counts).length;
  return [label, `${((100 * count) / rows.length).toFixed(1)}%`, `${count} of ${rows.length}`];
}

/** Rows are what was expected, and columns what was taken with no question. */
function confusion(rows: Scored[]): string[] {
  const taken = rows.filter(({ verdict }) => verdict === 'match').map(({ value }) => value);
  const labels = [...new Set([...rows.map(({ expect }) => expect), ...taken].map(labelOf))]
    .filter((label) => label !== NONE)
    .sort();
  if (labels.length > MAX_TABLE_LABELS) return [];
  const body = [...labels, NONE].flatMap((label, index) => {
    const own = rows.filter(({ expect }) => labelOf(expect) === label);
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

export function accuracyReport(rows: Scored[]): string {
  const on = rows.filter(({ expect }) => expect !== null);
  const off = rows.filter(({ expect }) => expect === null);
  const right = ({ value, expect }: Scored) => labelOf(value) === labelOf(expect);
  const onMenu = [
    share('found (right, taken or offered)', on, (row) => row.verdict !== 'no_match' && right(row)),
    share('wrong (taken with no question)', on, (row) => row.verdict === 'match' && !right(row)),
    share('asked to confirm', on, ({ verdict }) => verdict === 'confirm'),
  ];
  const offMenu = [
    share('off-menu, taken', off, ({ verdict, value }) => verdict === 'match' && value !== null),
    share('off-menu, asked to confirm', off, ({ verdict }) => verdict === 'confirm'),
  ];
  const table = formatTable([
    ['Accuracy', '', ''],
    ...(on.length > 0 ? onMenu : []),
    ...(off.length > 0 ? offMenu : []),
  ]);
  return [table, ...confusion(rows)].join('\n');
}
