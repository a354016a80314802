import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Libsql from 'libsql';
import { DamageError, diskFull, FULL_BELOW_BYTES, freeBytes } from '../damage.js';

const isCorruption = (error: unknown): error is Error =>
  error instanceof Libsql.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);

export const damagedDatabase = (path: string, reason: string): DamageError =>
  new DamageError(
    `The database ${path} is damaged: ${reason}.`,
    'Stop Riff and restore it from a backup. With none, "riff reindex" keeps what can be read and lists the archived calls again.',
  );

/** A damaged file or a full disk in an operator's words, and any other error as it is. */
export function explained(error: unknown, path: string): unknown {
  if (isCorruption(error)) return damagedDatabase(path, error.message);
  if (!(error instanceof Libsql.SqliteError)) return error;
  const cannotWrite = /^SQLITE_(IOERR|CANTOPEN)/.test(error.code) && freeBytes(path) < FULL_BELOW_BYTES;
  return cannotWrite || error.code === 'SQLITE_FULL' ? diskFull(path) : error;
}

export function withFile<T>(path: string, mode: 'ro' | 'rw' | 'rwc', work: (file: Libsql.Database) => T): T {
  const file = new Libsql(`file:${pathToFileURL(path).pathname}?mode=${mode}`, { timeout: 30_000 });
  try {
    return work(file);
  } catch (error) {
    throw explained(error, path);
  } finally {
    file.close();
  }
}

/** SQLite's first complaint about any of its files, from reading all of it. One that is absent or empty has none. */
export function corruptionIn(path: string): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
  // Read-only, so that closing it never folds in the log of a server that has it open.
  return withFile(path, 'ro', (file) => {
    try {
      const verdict = String(file.prepare('pragma integrity_check(1)').raw().all().flat()[0]);
      return verdict === 'ok' ? undefined : verdict.split('\n').at(-1);
    } catch (error) {
      if (isCorruption(error)) return error.message;
      throw error;
    }
  });
}

export interface Salvage {
  /** Where the damaged file now is. */
  keptAs: string;
  /** Tables that could not be read, and are now empty. Null if nothing at all could be. */
  lostTables: string[] | null;
}

/** Between the database's own name and a time, in the name of a damaged file that was set aside. */
export const SET_ASIDE = '.damaged-';

function copyTables(file: Libsql.Database, from: string): string[] {
  file.exec('pragma foreign_keys = off');
  file.exec(`attach '${from.replaceAll("'", "''")}' as damaged`);
  const schema = file
    .prepare("select type, name, sql from damaged.sqlite_master where sql is not null and name not like 'sqlite_%'")
    .all() as { type: string; name: string; sql: string }[];
  const lost: string[] = [];
  for (const { name, sql } of schema.filter(({ type }) => type === 'table')) {
    const table = `"${name.replaceAll('"', '""')}"`;
    file.exec(sql);
    try {
      // With a condition, SQLite reads row by row and leaves alone the indexes, which may be what is damaged.
      file.exec(`insert into main.${table} select * from damaged.${table} not indexed where true`);
    } catch (error) {
      if (!isCorruption(error) && !/constraint/i.test(String(error))) throw error;
      lost.push(name);
    }
  }
  for (const { sql } of schema.filter(({ type }) => type !== 'table')) file.exec(sql);
  return lost;
}

/** Sets a damaged database aside, and puts in its place one with every table that can still be read. */
export function salvage(path: string): Salvage {
  const keptAs = `${path}${SET_ASIDE}${Date.now()}`;
  const draft = `${keptAs}.draft`;
  const lostTables = withFile(draft, 'rwc', (file) => {
    try {
      return copyTables(file, path);
    } catch (error) {
      if (isCorruption(error)) return null;
      throw error;
    }
  });
  for (const part of ['', '-wal', '-shm']) if (existsSync(path + part)) renameSync(path + part, keptAs + part);
  // Without the count of migrations, tables that exist would be made a second time.
  const isUsable = lostTables !== null && !lostTables.includes('riff_schema');
  if (isUsable) renameSync(draft, path);
  else rmSync(draft, { force: true });
  return { keptAs, lostTables: isUsable ? lostTables : null };
}
