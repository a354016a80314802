import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { openDatabase } from '../../adapters/database/database.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { isEmbeddedRunning } from '../../adapters/temporal/embedded.js';
import { release } from '../../preflow/releases.js';
import { scratchFolder } from '../support/folders.js';
import { riff } from '../support/riff.js';
import { archiveCall, LEAVE, listedIn } from './stored-calls.js';

/** A data folder with one call and one release, whose database is a single file that no process has open. */
async function dataFolder() {
  const dataDir = scratchFolder();
  const stores = {
    database: openDatabase({ url: `sqlite:${join(dataDir, 'source.db')}`, dataDir }),
    blobs: folderBlobs(dataDir),
  };
  await archiveCall(stores, 'c1', '+12025550111', []);
  await release(releaseStore(stores.database), 'test', LEAVE.version);
  const db = stores.database.tables({ name: 'none', migrations: [] });
  const file = join(dataDir, 'riff.db');
  await sql`vacuum into ${file}`.execute(db);
  await stores.database.close();
  return { dataDir, file, run: (...args) => riff([...args, '--data', dataDir]) };
}

test('an empty record of the embedded server is named, with the way to mend it', () => {
  expect(() => isEmbeddedRunning(scratchFolder({ 'temporal/server.json': '' }))).toThrow(
    /server\.json cannot be read.*\n.*delete it/,
  );
});

test('an empty riff.db beside an archive is named until riff reindex has mended it', async () => {
  const { file, run } = await dataFolder();
  writeFileSync(file, '');
  for (const refused of await Promise.all([run('calls'), run('quality'), run('versions')]))
    expect(refused).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/riff\.db was missing or empty.*\n.*riff reindex/),
    });
  expect(await run('reindex')).toMatchObject({ status: 0, stdout: expect.stringContaining('Publish each flow again') });
  expect((await run('calls')).stdout).toContain('+12025550111');
});

test('a corrupt riff.db is named with no stack, and riff reindex keeps its readable tables', async () => {
  const { dataDir, file, run } = await dataFolder();
  const bytes = readFileSync(file);
  // The page of the table of calls, which alone holds this call's words for searching.
  const page = bytes.indexOf('c1 test ') & ~4095;
  writeFileSync(file, bytes.fill(0xff, page, page + 4096));
  const refused = await run('calls');
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/riff\.db is damaged.*\n.*riff reindex.*\n$/),
  });
  expect(JSON.parse((await run('reindex', '--json')).stdout)).toMatchObject({
    added: 1,
    salvaged: { lostTables: ['calls'] },
  });
  const database = openDatabase({ dataDir });
  expect([(await listedIn(database)).length, (await releaseStore(database).current()).length]).toEqual([1, 1]);
  await database.close();
});

test('a database that cannot grow says that the disk is full', async () => {
  const database = openDatabase({ dataDir: scratchFolder() });
  await listedIn(database);
  await sql`pragma max_page_count = 1`.execute(database.tables({ name: 'none', migrations: [] }));
  await expect(releaseStore(database).current()).rejects.toThrow(/The disk that holds .*riff\.db is full/);
  await database.close();
});
