import { stringify } from 'csv-stringify/sync';
import { isJsonObject, type Json } from '../../engine/json.js';
import type { Action } from './types.js';

const time = (ms: number | null) => (ms === null ? '' : new Date(ms).toISOString());

/** Values as a person reads them: "service: nursing; day: 2026-03-02". */
export function inWords(value: Json): string {
  if (!isJsonObject(value)) return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
  const given = Object.entries(value).filter(([, item]) => item !== null);
  return given.map(([name, item]) => `${name}: ${typeof item === 'string' ? item : JSON.stringify(item)}`).join('; ');
}

const COLUMNS: Record<string, (action: Action) => string> = {
  id: ({ id }) => id,
  status: ({ status }) => status,
  overdue: ({ overdue }) => (overdue ? 'yes' : 'no'),
  kind: ({ kind }) => kind,
  title: ({ title }) => title,
  caller: ({ caller }) => caller ?? '',
  flow: ({ flow }) => flow,
  call: ({ callId }) => callId,
  promised_by: ({ promisedBy }) => promisedBy,
  created: ({ createdAt }) => time(createdAt),
  deadline: ({ deadlineAt }) => time(deadlineAt),
  updated: ({ updatedAt }) => time(updatedAt),
  attempts: ({ attempts }) => String(attempts),
  details: ({ details }) => inWords(details),
  arguments: ({ args }) => inWords(args),
  slots: ({ slots }) => inWords(slots),
  result: ({ result }) => inWords(result),
  error: ({ error }) => error?.message ?? '',
};

/** Also after leading spaces, and after a separator that a spreadsheet in another locale would split on. */
const defuse = (text: string) => text.replace(/(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])/g, "$1'$2");

export function actionsCsv(actions: Action[]): string {
  const rows = actions.map((action) => Object.values(COLUMNS).map((cell) => defuse(cell(action))));
  // The mark tells a spreadsheet that the file is UTF-8.
  return stringify([Object.keys(COLUMNS), ...rows], {
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[;\r\n]/,
    escape_formulas: true,
  });
}
