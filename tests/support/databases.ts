import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { type Database, openDatabase } from '../../adapters/database/database.js';
import { createDatabase } from './postgres.js';
import { shared } from './shared.js';

/**
 * Declares the same tests on SQLite and on PostgreSQL. Each `await fresh()` is a new, empty database, closed for you;
 * its `url` opens it again.
 */
export function onEachDatabase(title: string, declare: (fresh: () => Promise<Database & { url: string }>) => void) {
  describe.each(['sqlite', 'postgres'])(`${title} on %s`, (dialect) => {
    const opened: Database[] = [];
    let dataDir;
    let postgres;
    let files = 0;
    beforeAll(async () => {
      dataDir = mkdtempSync(join(tmpdir(), 'riff-database-'));
      if (dialect === 'postgres') postgres = await shared('postgres');
    });
    afterAll(async () => {
      await Promise.all(opened.map((database) => database.close()));
      rmSync(dataDir, { recursive: true, force: true });
    });
    declare(async () => {
      const url = postgres ? await createDatabase(postgres.port) : `sqlite:${join(dataDir, `${++files}.db`)}`;
      const database = openDatabase({ url, dataDir });
      opened.push(database);
      return { ...database, url };
    });
  });
}
