import { createInterface } from 'node:readline';

/** Lines that are not strings are left out, so that each can have its condition in front of it. */
export type Lines = (string | false | null | undefined)[];

/** A command's result, for a program and for a person. With no `text`, a person gets the JSON too. */
export interface Report {
  json: unknown;
  text?: string | Lines;
  /** Remarks that follow the text. */
  notes?: Lines;
  /** Exit with 1. */
  failed?: boolean;
}

export function printReport(report: Report | undefined, asJson: boolean): void {
  if (!report) return;
  const { json, text, notes = [], failed } = report;
  if (failed) process.exitCode = 1;
  if (asJson || text === undefined) {
    printJson(json);
    return;
  }
  const whole = [text].flat().filter(Boolean).join('\n').trimEnd();
  if (whole) process.stdout.write(`${whole}\n`);
  for (const remark of notes) if (remark) note(remark);
}

/** The one JSON value of a command run with `--json`. */
export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress and remarks, on standard error so that they never mix with a command's result. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** The end of the input is a no. */
export async function agrees(question: string): Promise<boolean> {
  process.stderr.write(`${question} `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  note('');
  return false;
}

/** Columns padded to their widest cell. The first row is the heading. */
export function formatTable(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const format = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => format(row).trimEnd()).join('\n');
}

export const countOf = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

export const percentOf = (share: number): string => `${Number((share * 100).toFixed(2))}%`;

/** The first few of a list that may be long. */
export const someOf = (items: string[], most = 3): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
