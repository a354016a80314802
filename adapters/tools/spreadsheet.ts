import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { parse } from 'csv-parse/sync';
import { messageOf } from '../user-error.js';
import { ToolError } from './define.js';

export interface SpreadsheetRow<Column extends string> {
  /** As a spreadsheet numbers it. */
  row: number;
  /** Trimmed. An empty cell is "". */
  cells: Record<Column, string>;
  /** Set if the cells do not line up with the header, so that none can be trusted. */
  problem?: string;
}

const SEPARATORS = [',', ';', '\t', '|'];
/** How far down titles and notes may push the header. */
const MOST_ROWS_ABOVE_HEADER = 20;
/** It is read on an event loop that calls may share. */
const MAX_BYTES = 2 * 1024 * 1024;

const refuse = (message: string) => new ToolError(message, { code: 'bad_file' });
const plain = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')
    .replace(/s$/, '');

async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(`${basename(path)} cannot be read: ${messageOf(error)}`);
  });
  if (bytes.length > MAX_BYTES) throw refuse(`${basename(path)} is larger than ${MAX_BYTES / 1024 / 1024} MB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refuse(`${basename(path)} is not UTF-8 text. Save it as "CSV UTF-8".`);
  }
}

function rowsOf(text: string, delimiter: string, onlyTop = false): string[][] {
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: ['\r\n', '\n', '\r'] };
  const top = onlyTop ? { to: MOST_ROWS_ABOVE_HEADER + 1, skip_records_with_error: true } : {};
  return parse(text, { delimiter, ...lenient, ...top }).map((cells) => cells.map((cell) => cell.trim()));
}

/** The row, under any separator, that has most of the columns. */
function findHeader(text: string, columns: readonly string[]) {
  const candidates = SEPARATORS.flatMap((delimiter) =>
    rowsOf(text, delimiter, true).map((cells, index) => {
      const headings = cells.map(plain);
      return { delimiter, index, headings, missing: columns.filter((column) => !headings.includes(plain(column))) };
    }),
  );
  return candidates.sort((a, b) => a.missing.length - b.missing.length)[0];
}

/**
 * The rows of a CSV file as a spreadsheet saves it: any usual separator, titles above the header, headings in any
 * case and order, extra columns, empty rows. A file that cannot be read as a whole throws a `ToolError` that says why.
 */
export async function readSpreadsheet<const Column extends string>(
  path: string,
  columns: readonly Column[],
): Promise<SpreadsheetRow<Column>[]> {
  const name = basename(path);
  const text = await readText(path);
  const header = findHeader(text, columns);
  if (!header || header.missing.length > 0) {
    throw refuse(`${name} needs a header row with these columns: ${(header?.missing ?? columns).join(', ')}.`);
  }
  const { delimiter, index, headings } = header;
  const twice = columns.find((column) => headings.indexOf(plain(column)) !== headings.lastIndexOf(plain(column)));
  if (twice) throw refuse(`${name} has two columns named ${twice}.`);
  let rows: string[][];
  try {
    rows = rowsOf(text, delimiter);
  } catch (error) {
    throw refuse(`${name}: ${messageOf(error)}`);
  }
  return rows.flatMap((cells, at) => {
    if (at <= index || cells.every((cell) => cell === '') || cells.map(plain).join() === headings.join()) return [];
    const named = Object.fromEntries(columns.map((column) => [column, cells[headings.indexOf(plain(column))] ?? '']));
    const spills = cells.slice(headings.length).some((cell) => cell !== '');
    const problem = spills ? 'it has more cells than the header. Put a cell that holds a list in quotes' : undefined;
    return [{ row: at + 1, cells: named as Record<Column, string>, problem }];
  });
}
