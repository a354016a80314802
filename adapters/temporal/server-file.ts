import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withFile } from '../database/sqlite-damage.js';

export const databaseFile = (folder: string): string => join(folder, 'temporal.db');

/**
 * The server overwrites what it deletes, but only in its write-ahead log, which also has the pages as they were.
 * This moves the log into the file and empties it. It is safe beside a running server. False if that was too busy.
 */
export function emptyLog(folder: string): boolean {
  if (!existsSync(databaseFile(folder))) return true;
  return withFile(databaseFile(folder), 'rw', (file) => {
    // This does the copying without holding up the server's writes.
    file.exec('pragma wal_checkpoint(passive)');
    return file.prepare('pragma wal_checkpoint(truncate)').raw().all().flat()[0] === 0;
  });
}

/** Drops what a server that did not overwrite has left in the file's free space. No server may be running. */
export function dropFreedBytes(folder: string): boolean {
  if (!existsSync(databaseFile(folder))) return true;
  withFile(databaseFile(folder), 'rw', (file) => {
    // Temporal's schema has JSON paths in double quotes, which this SQLite cannot copy. Single ones mean the same.
    file.exec('pragma writable_schema = on');
    const tables = file.prepare(`select name, sql from sqlite_master where sql like '%"$.%'`).all();
    for (const { name, sql } of tables as { name: string; sql: string }[])
      file.prepare('update sqlite_master set sql = ? where name = ?').run(sql.replaceAll(/"(\$\.\w+)"/g, "'$1'"), name);
    file.exec('pragma writable_schema = reset; vacuum');
  });
  return emptyLog(folder);
}
