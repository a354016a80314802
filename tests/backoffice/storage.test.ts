import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { blobUses, HOLD_MS } from '../../adapters/database/blob-uses.js';
import { callStore } from '../../adapters/database/calls.js';
import { candidateStore } from '../../adapters/database/candidates.js';
import { openDatabase } from '../../adapters/database/database.js';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { leftNumbers } from '../../adapters/database/left-numbers.js';
import { qualityStore } from '../../adapters/database/quality.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { clipKey, clipOf, packClip } from '../../adapters/speech/clip.js';
import { chunkName } from '../../engine/audio/recording.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { erase } from '../../postflow/privacy/erase.js';
import { deleteExpired } from '../../postflow/privacy/retention.js';
import { isCallListLost } from '../../postflow/storage/call-list.js';
import { prune, pruneLocalCopies } from '../../postflow/storage/prune.js';
import { reindex } from '../../postflow/storage/reindex.js';
import { release } from '../../preflow/releases.js';
import { openVersions } from '../../preflow/versions.js';
import { onEachDatabase } from '../support/databases.js';
import { eventually } from '../support/eventually.js';
import { scratchFolder } from '../support/folders.js';
import { flowOf, NOON, ScriptedCall } from '../support/scripted-call.js';
import { sharedTemporal } from '../support/temporal.js';
import { archiveCall, listedIn } from './stored-calls.js';

const DAY = 86_400_000;

let temporal;
beforeAll(async () => {
  temporal = await sharedTemporal();
});
afterAll(() => temporal?.stop());

function storesOn(database, dataDir = scratchFolder()) {
  const blobs = folderBlobs(dataDir);
  const versions = openVersions({ blobs, uses: blobUses(database), dataDir, projectDir: dataDir });
  const clips = { keysOf: (text) => [clipKey(['ours'], text)] };
  return { database, blobs, dataDir, versions, clips, config: {}, client: temporal.client };
}

const foldersIn = ({ dataDir }, name) => readdirSync(join(dataDir, name)).sort();

function reindexing(fresh) {
  test('gives a lost database all that the archives hold, twice over, and names the damaged ones', async () => {
    const old = storesOn(await fresh());
    await archiveCall(old, 'left', '+12025550111', ['2025550142', '2']);
    await archiveCall(old, 'stop', '+12025550112', ['2025550143', '1']);
    for (const id of ['cut', 'junk', 'shape']) await archiveCall(old, id, '+12025550113', []);
    const trace = join(old.dataDir, 'calls/cut/bus_events.jsonl');
    writeFileSync(trace, readFileSync(trace, 'utf8').split('\n')[0]);
    await old.blobs.put('calls/junk/manifest.json', '\0\0');
    await old.blobs.put('calls/shape/record.json', '[]');

    const now = { ...old, database: await fresh() };
    expect(await isCallListLost(now.database, now.blobs)).toBe(true);
    const damaged = [
      { id: 'cut', problem: 'calls/cut/bus_events.jsonl is cut short.' },
      { id: 'junk', problem: expect.stringContaining('calls/junk/manifest.json is damaged') },
      { id: 'shape', problem: 'calls/shape/record.json is not a record.' },
    ];
    expect(await reindex(now)).toMatchObject({ listed: 4, added: 4, damaged, wasLost: true });
    expect(await doNotCallList(now.database).remove('+12025550112')).toBe(true);
    expect(await reindex(now)).toMatchObject({ listed: 4, added: 0, damaged, wasLost: false });

    expect(await doNotCallList(now.database).list()).toEqual([]);
    expect(await leftNumbers(now.database).callsOf('+12025550142')).toEqual(['left']);
    for (const id of ['left', 'stop'])
      expect(await callStore(now.database).get(id)).toEqual(await callStore(old.database).get(id));
    expect(await qualityStore(now.database).total({})).toMatchObject({ calls: 2, turns: 4 });
  });

  test('brings back no erased call, whether its files return or it is erased meanwhile', async () => {
    const stores = storesOn(await fresh());
    await archiveCall(stores, 'restored', '+12025550111', []);
    await erase(stores, { number: '+12025550111' });
    await archiveCall({ ...stores, database: await fresh() }, 'restored', '+12025550111', []);
    await archiveCall(stores, 'racing', '+12025550112', []);
    async function stat(key) {
      // The last look at an archive before its rows are written.
      if (key.endsWith('history.json')) await erase(stores, { callId: 'racing' });
      return stores.blobs.stat(key);
    }
    const report = await reindex({ ...stores, blobs: { ...stores.blobs, stat } });
    expect([report.listed, report.erased, await listedIn(stores.database)]).toEqual([0, ['restored'], []]);
    expect(await prune(stores)).toMatchObject({ erasedAgain: ['restored'] });
    expect(foldersIn(stores, 'calls')).toEqual([]);
  });
}

function unlistedCalls(fresh) {
  async function strays() {
    const stores = storesOn(await fresh());
    await archiveCall({ ...stores, database: await fresh() }, 'forgotten', '+12025550111', ['2025550142', '2']);
    await stores.blobs.put(`calls/nameless/recording/${chunkName({ sessionAt: NOON, offset: 0 })}`, 'audio');
    await stores.blobs.put('calls/notes/plan.txt', 'Not a call.');
    return stores;
  }

  test('is erased by number where a file gives one, and is named where none does', async () => {
    const stores = await strays();
    expect(await erase(stores, { number: '+12025550142' })).toMatchObject({
      calls: ['forgotten'],
      unidentified: [{ id: 'nameless', startedAt: NOON }],
    });
    expect(await erase(stores, { callId: 'nameless' })).toMatchObject({ calls: ['nameless'], files: 1 });
    expect(foldersIn(stores, 'calls')).toEqual(['notes']);
  });

  test('expires like any call', async () => {
    const stores = await strays();
    expect(await deleteExpired(stores, 30, NOON + 29 * DAY)).toEqual({ deleted: 0, kept: 0 });
    await leftNumbers(stores.database).add('gone', '+12025550144');
    expect(await deleteExpired(stores, 30, NOON + 31 * DAY)).toEqual({ deleted: 3, kept: 0 });
    expect(foldersIn(stores, 'calls')).toEqual(['notes']);
    expect(await leftNumbers(stores.database).callsOf('+12025550144')).toEqual([]);
  });
}

function pruning(fresh) {
  const saying = (text) => flowOf(`start: bye\nstates: { bye: { end: completed, say: ${text} } }`);

  async function putClip({ blobs }, text, voice = 'ours') {
    const key = clipKey([voice], text);
    await blobs.put(key, packClip(key, text, clipOf(new Int16Array(8))));
    return key;
  }

  /** Stores and unpacks a version that says this, with its clip. */
  async function prepared(stores, text) {
    const plan = saying(text);
    await stores.versions.save(plan, '/flow', new Map([['flow.yaml', Buffer.from(text)]]));
    await stores.versions.folderOf(plan.version);
    return { plan, version: plan.version, clip: await putClip(stores, text) };
  }

  const clipsIn = async ({ blobs }) => (await blobs.list('clips')).map(({ key }) => key);
  const later = () => Date.now() + HOLD_MS + 1;

  test('deletes what has been unused for a day, and nothing that anything refers to', async () => {
    const stores = storesOn(await fresh());
    const { database, client } = stores;
    const releases = releaseStore(database);
    const texts = ['Rollback.', 'Published.', 'Canary.', 'Archived.', 'Studied.', 'Preparing.', 'Live.', 'Unheard.'];
    const kept = [];
    for (const text of texts) kept.push(await prepared(stores, text));
    const [rollback, published, canary, archived, studied, preparing, live, unheard] = kept;
    const draft = await prepared(stores, 'Draft.');
    await release(releases, 'test', rollback.version);
    await release(releases, 'test', published.version);
    await release(releases, 'test', canary.version, 0.1);
    const content = { news: { text: 'Old news.', fetchedAt: NOON } };
    const { record } = new ScriptedCall(archived.plan, { content }).hangUp();
    await openArchive(stores).write({ record, history: '{}' });
    await candidateStore(database).save({ id: 'a1', flow: 'test', created_at: 1, base_version: studied.version });
    const label = { version: unheard.version, startedAt: NOON, numbers: [] };
    await stores.blobs.put('calls/unheard/label.json', JSON.stringify(label));
    const running = await Promise.all(
      Object.entries({
        prepare: { workflowId: `prepare-test-${preparing.version}-${database.dialect}` },
        call: { workflowId: `call-${database.dialect}`, searchAttributes: { RiffVersion: [live.version] } },
      }).map(([type, options]) => client.workflow.start(type, { ...options, taskQueue: 'nobody' })),
    );
    const openRuns = (count) =>
      eventually(async () => expect((await client.workflow.count('ExecutionStatus = "Running"')).count).toBe(count));
    onTestFinished(() => Promise.all(running.map((run) => run.terminate())).then(() => openRuns(0)));
    await openRuns(2);
    await releases.swapContent({ key: `${published.version}/news`, text: 'Fresh news.', fetchedAt: 1 });
    await releases.swapContent({ key: `${draft.version}/news`, text: 'Draft news.', fetchedAt: 1 });
    const keptClips = [
      ...kept.map(({ clip }) => clip),
      ...[await putClip(stores, 'Old news.'), await putClip(stores, 'Fresh news.')],
      await putClip(stores, 'Published.', 'another voice'),
      'clips/of-someone-else.wav',
    ].sort();
    await stores.blobs.put('clips/of-someone-else.wav', 'audio');
    for (const text of ['Replaced news.', 'Draft news.']) await putClip(stores, text);

    const now = later();
    const tally = async (options) => {
      const { versions, clips } = await prune(stores, options);
      return [versions.deleted, clips.deleted];
    };
    expect(await tally({ now })).toEqual([0, 0]);
    expect(await tally({ now: now + DAY - 1 })).toEqual([0, 0]);
    expect(await tally({ now: now + DAY, dryRun: true })).toEqual([1, 1]);
    expect(await tally({ now: now + DAY })).toEqual([1, 1]);
    expect(await tally({ now: now + DAY, immediately: true })).toEqual([0, 0]);
    expect(await tally({ now: now + 2 * DAY })).toEqual([0, 2]);
    expect(await pruneLocalCopies(stores, stores.dataDir)).toEqual([draft.version]);
    const versions = kept.map(({ version }) => version).sort();
    expect([foldersIn(stores, 'versions'), foldersIn(stores, 'unpacked')]).toEqual([versions, versions]);
    expect(await clipsIn(stores)).toEqual(keptClips);

    await expect(stores.versions.hold(draft.version)).rejects.toThrow('not in the blob store');
    await prepared(stores, 'Draft.');
    expect(existsSync(join(stores.dataDir, 'unpacked', draft.version, 'flow.yaml'))).toBe(true);
  });

  test('begins the day again for what was used meanwhile, and never takes what is being prepared', async () => {
    const stores = storesOn(await fresh());
    const { version } = await prepared(stores, 'Draft.');
    expect(await prune(stores, { immediately: true })).toMatchObject({
      versions: { deleted: 0 },
      clips: { deleted: 0 },
    });
    const now = later();
    await prune(stores, { now });
    await stores.versions.hold(version);
    expect(await prune(stores, { now: now + DAY })).toMatchObject({ versions: { deleted: 0, waiting: 1 } });
    expect(await prune(stores, { now: now + DAY, immediately: true })).toMatchObject({ clips: { deleted: 1 } });
  });

  test('by hand also deletes a damaged clip that no flow in use would mend', async () => {
    const stores = storesOn(await fresh());
    const [old, current] = [await prepared(stores, 'Old.'), await prepared(stores, 'Current.')];
    for (const { version } of [old, current]) await release(releaseStore(stores.database), 'test', version);
    await stores.blobs.put(old.clip, 'damaged');
    await prune(stores, { now: later(), immediately: true });
    expect(await clipsIn(stores)).toEqual([current.clip]);
  });

  test('on one machine leaves whole a version that another saves in the middle of it', async () => {
    const stores = storesOn(await fresh());
    const other = storesOn(openDatabase({ url: stores.database.url, dataDir: '' }), stores.dataDir);
    const { plan, version } = await prepared(other, 'Draft.');
    let saving;
    async function remove(key) {
      saving ??= other.versions.save(plan, '/flow', new Map([['flow.yaml', Buffer.from('Draft.')]]));
      // With no lock, the save would be through by the time that the database has answered as often.
      if (stores.database.dialect === 'postgres') for (let n = 0; n < 20; n++) await listedIn(stores.database);
      await stores.blobs.delete(key);
    }
    await prune({ ...stores, blobs: { ...stores.blobs, delete: remove } }, { now: later(), immediately: true });
    await saving;
    await storesOn(stores.database, stores.dataDir).versions.check(version);
    await other.database.close();
  });

  test('keeps everything when the database or the voice is not the one that the store was filled with', async () => {
    const stores = storesOn(await fresh());
    await release(releaseStore(stores.database), 'test', (await prepared(stores, 'Published.')).version);
    await putClip(stores, 'Unused.');
    const [before, options] = [await clipsIn(stores), { now: later(), immediately: true }];
    const otherVoice = { keysOf: (text) => [clipKey(['other'], text)] };
    expect((await prune({ ...stores, clips: otherVoice }, options)).heldBack).toEqual([
      expect.stringContaining('lacks audio'),
    ]);
    await archiveCall(stores, 'c1', '+12025550111', []);
    expect((await prune({ ...stores, database: await fresh() }, options)).heldBack).toEqual([
      expect.stringContaining('riff reindex'),
    ]);
    expect([await clipsIn(stores), foldersIn(stores, 'versions').length]).toEqual([before, 1]);
  });
}

onEachDatabase('storage', (fresh) => {
  describe('reindexing', () => reindexing(fresh));
  describe('what the list of calls does not know of', () => unlistedCalls(fresh));
  describe('pruning', () => pruning(fresh));
});

test('erasing a call deletes every run of its workflow', async () => {
  const stores = storesOn(openDatabase({ dataDir: scratchFolder() }));
  const runs = [];
  for (let n = 0; n < 2; n++) {
    const run = await temporal.client.workflow.start('call', { workflowId: 'call-twice', taskQueue: 'nobody' });
    await run.terminate();
    runs.push(temporal.client.workflow.getHandle('call-twice', run.firstExecutionRunId));
  }
  await eventually(async () =>
    expect((await temporal.client.workflow.count('WorkflowId = "call-twice"')).count).toBe(2),
  );
  await erase(stores, { callId: 'twice' }, { waitMs: 60_000 });
  for (const run of runs) await expect(run.describe()).rejects.toThrow(/not found/i);
  await stores.database.close();
});
