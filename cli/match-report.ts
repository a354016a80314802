import { canonicalJson, type Json } from '../engine/json.js';
import type { Verdict } from '../engine/understanding/verdict.js';
import { groupBy } from '../postflow/debugger/timeline.js';
import { formatTable } from './output.js';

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

export function accuracyReport(rows: Scored[]): string {
  const kinds = [...groupBy(rows, ({ kind }) => kind)].map(
    ([kind, own]) => `\n${accuracy(`Kind: ${kind || NONE}`, own)}`,
  );
  return [accuracy('Accuracy', rows), ...(kinds.length > 1 ? kinds : []), ...confusion(rows)].join('\n');
}
