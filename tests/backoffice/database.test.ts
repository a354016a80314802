import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { openDatabase } from '../../adapters/database/database.js';
import { defineTopic } from '../../adapters/database/topic.js';
import { onEachDatabase } from '../support/databases.js';
import { startPostgres } from '../support/postgres.js';

const create = (db) =>
  db.schema
    .createTable('notes')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('at', 'bigint')
    .execute();
const addText = (db) => db.schema.alterTable('notes').addColumn('text', 'text').execute();
const first = defineTopic('notes', [create]);
const second = defineTopic('notes', [create, addText]);
const all = (db) => db.selectFrom('notes').selectAll().execute();

onEachDatabase('the database', (fresh) => {
  test('migrates forward and keeps its rows, with times as numbers', async () => {
    const database = await fresh();
    await database.tables(first).insertInto('notes').values({ id: 'a', at: 1_800_000_000_123 }).execute();
    expect(await all(database.tables(second))).toEqual([{ id: 'a', at: 1_800_000_000_123, text: null }]);
  });

  test('keeps all of a text that has a NUL in it', async () => {
    const db = (await fresh()).tables(second);
    await db.insertInto('notes').values({ id: 'a', text: 'before\0after' }).execute();
    expect(await all(db)).toEqual([{ id: 'a', at: null, text: 'before\uFFFDafter' }]);
    expect(await db.selectFrom('notes').selectAll().where('id', '=', 'a\0').execute()).toEqual([]);
  });

  test('gives changed rows and their count', async () => {
    const db = (await fresh()).tables(first);
    expect(await db.insertInto('notes').values({ id: 'a', at: 1 }).returning('id').execute()).toEqual([{ id: 'a' }]);
    expect((await db.updateTable('notes').set({ at: null }).executeTakeFirst()).numUpdatedRows).toBe(1n);
    await expect(db.insertInto('notes').values({ id: 'a' }).returning('id').execute()).rejects.toThrow(/unique/i);
    expect(await db.deleteFrom('notes').returningAll().execute()).toEqual([{ id: 'a', at: null }]);
  });

  test('refuses tables from a newer release', async () => {
    const database = await fresh();
    await all(database.tables(second));
    database.tables(first);
    await expect(database.ready()).rejects.toThrow(/newer release.*"notes".*version 2.*version 1/);
  });

  test("lets a flow's old version use newer tables, and its broken migration harm nothing else", async () => {
    const database = await fresh();
    await all(database.tables({ ...second, ofFlow: true }));
    expect(await all(database.tables({ ...first, ofFlow: true }))).toEqual([]);
    database.tables({ ...defineTopic('broken', [create]), ofFlow: true });
    await expect(database.ready()).resolves.toBeUndefined();
  });

  test('undoes all of a migration that fails', async () => {
    const database = await fresh();
    const broken = defineTopic('notes', [create, (db) => sql`not sql`.execute(db)]);
    await expect(all(database.tables(broken))).rejects.toThrow(/syntax/);
    expect(await all(database.tables(second))).toEqual([]);
  });

  test('lets many connections migrate and write at once', async () => {
    const { url } = await fresh();
    const databases = Array.from({ length: 6 }, () => openDatabase({ url, dataDir: '' }));
    const write = (db, id) => db.insertInto('notes').values({ id }).execute();
    await Promise.all(
      databases.flatMap((database, n) => [
        write(database.tables(second), `plain ${n}`),
        database
          .tables(second)
          .transaction()
          .execute(async (db) => {
            await all(db);
            await new Promise(setImmediate);
            await write(db, `read first ${n}`);
          }),
      ]),
    );
    expect(await all(databases[0].tables(second))).toHaveLength(12);
    await Promise.all(databases.map((database) => database.close()));
    await expect(all(databases[0].tables(second))).rejects.toThrow();
  });
});

test('PostgreSQL going away fails queries, and they work again when it is back', async () => {
  const postgres = await startPostgres();
  const database = openDatabase({ url: await postgres.createDatabase(), dataDir: '' });
  try {
    await database.ready();
    await postgres.pause();
    await expect(all(database.tables(first))).rejects.toThrow();
    await postgres.resume();
    expect(await all(database.tables(first))).toEqual([]);
  } finally {
    await database.close();
    await postgres.stop();
  }
});

test('a DATABASE_URL of another kind is refused without showing its password', () => {
  expect(() => openDatabase({ url: 'mysql://me:secret@db/riff', dataDir: '' })).toThrow(
    /^DATABASE_URL must(?!.*secret)/,
  );
});
