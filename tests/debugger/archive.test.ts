import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { callStore } from '../../adapters/database/calls.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { encodeG711 } from '../../engine/audio/g711.js';
import { chunkName, encodeChunk } from '../../engine/audio/recording.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { runCommand } from '../../postflow/debugger/commands.js';
import { project } from '../../postflow/debugger/project.js';
import { onEachDatabase } from '../support/databases.js';
import { LINE } from '../support/debugged-line.js';
import { ScriptedCall } from '../support/scripted-call.js';

let dataDir;
let blobs;
let database;
let archive;
beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'riff-archive-'));
  blobs = folderBlobs(dataDir);
  database = openMemoryDatabase();
  archive = openArchive({ blobs, database });
});
afterEach(async () => {
  await database.close();
  rmSync(dataDir, { recursive: true });
});

const { record } = new ScriptedCall(LINE).listen().say('news').listen().wait(10_500).hangUp();
const SECONDS = 15;
const fileOf = (name) => join(dataDir, 'calls/c1', name);

/** A chunk in which the caller's channel holds `level`, and Riff's its opposite. */
async function putChunk(fromSec, toSec, level, sessionAt = 1) {
  const track = (sample) => encodeG711(new Int16Array((toSec - fromSec) * 8000).fill(sample), 'PCMU');
  const chunk = {
    offset: fromSec * 8000,
    sessionAt,
    caller: track(level),
    riff: track(-level),
    alignment: { caller: 'aligned', riff: 'aligned' },
  };
  await blobs.put(`calls/c1/recording/${chunkName(chunk)}`, encodeChunk(chunk));
}

function levelsAt(second) {
  const wav = readFileSync(fileOf('audio_replay.wav'));
  return [0, 2].map((side) => Math.round(wav.readInt16LE(44 + second * 32_000 + side) / 1000));
}

test("the recording is on the call's clock, caller left, and exactly as long as the manifest says", async () => {
  await Promise.all([putChunk(0, 12, 2000), putChunk(11, 17, 5000, 2)]);
  const { manifest } = await archive.write({ record, history: '{}', recordingOn: true });
  expect(manifest).toMatchObject({
    duration_sec: SECONDS,
    recording: { on: true, tracks: { caller: 'aligned', riff: 'aligned' } },
  });
  expect(readFileSync(fileOf('audio_replay.wav')).length).toBe(44 + SECONDS * 32_000);
  expect([1, 10.5, 11.5].map(levelsAt)).toEqual([
    [2, -2],
    [2, -2],
    [5, -5],
  ]);
});

test('a hole in the recording is silence, and leaves the tracks unverified', async () => {
  await Promise.all([putChunk(0, 5, 2000), putChunk(9, 15, 2000)]);
  expect((await archive.write({ record })).manifest.recording.tracks).toEqual({
    caller: 'unverified',
    riff: 'unverified',
  });
  expect(levelsAt(7)).toEqual([0, 0]);
});

test('with the backup transcript off, none is left pending', async () => {
  await putChunk(0, 15, 2000);
  expect((await archive.write({ record, transcribes: false })).manifest).toMatchObject({
    recording: { on: true },
    backup_transcript: null,
  });
});

test('with recording off the manifest says so', async () => {
  expect((await archive.write({ record })).manifest).toMatchObject({
    recording: { on: false, tracks: null },
    backup_transcript: null,
  });
});

test('the backup transcript stands beside the live one, and a retried write undoes nothing', async () => {
  await putChunk(0, 15, 2000);
  const { events, manifest } = await archive.write({ record });
  expect(manifest.backup_transcript).toEqual({ status: 'pending' });
  async function transcribe(channel) {
    let samples = [];
    for await (const piece of channel) samples = samples.concat([...piece]);
    return [{ startMs: 0, endMs: samples.length / 8, text: samples[0] > 0 ? 'left' : 'right', confidence: 1 }];
  }
  await archive.transcribe('c1', { transcribe });
  await archive.write({ record });
  expect(await archive.read('c1')).toMatchObject({
    events,
    manifest: { backup_transcript: { status: 'complete' } },
    backup: [
      { channel: 'caller', text: 'left', end_ms: 15_000 },
      { channel: 'riff', text: 'right' },
    ],
  });
  expect(levelsAt(1)).toEqual([2, -2]);
});

test('an annotation is durable, changes the hash and the revision, and is never evidence', async () => {
  const evidence = await archive.write({ record });
  const before = project(evidence);
  const note = (text) =>
    runCommand(evidence, { action: 'record_issue', visit_id: 'menu#1', text }, (added) =>
      archive.annotate('c1', added),
    );
  const first = await note('dead_air here');
  expect(first).toMatchObject({ revision: 1, hash: project(await archive.read('c1')).hash });
  await Promise.all([note('two'), note('three')]);
  const after = project(await archive.read('c1'));
  expect(after).toMatchObject({ revision: 3, evidence_hash: before.evidence_hash, diagnoses: before.diagnoses });
  expect(after.hash).not.toBe(before.hash);
});

test('a damaged or newer archive is refused by name, and an id cannot leave the folder', async () => {
  const { manifest } = await archive.write({ record });
  writeFileSync(fileOf('bus_events.jsonl'), '{"type":"gap"}\n{oops\n');
  await expect(archive.read('c1')).rejects.toThrow('bus_events.jsonl:2 is damaged');
  writeFileSync(fileOf('manifest.json'), JSON.stringify({ ...manifest, format: 99 }));
  await expect(archive.read('c1')).rejects.toThrow('needs a newer Riff');
  expect(await archive.read('../calls/c1')).toBeUndefined();
});

onEachDatabase('the list of calls', (fresh) => {
  test('is paged without gaps or repeats, and searched as plain text', async () => {
    const calls = callStore(await fresh());
    const row = {
      flow: 'f',
      version: 'v',
      direction: 'inbound',
      transport: 'telnyx',
      to: null,
      ended_at: 9,
      last_state: null,
      diagnoses: [],
      simulated: false,
    };
    for (let n = 0; n < 5; n++) {
      await calls.save({ ...row, id: `c${n}`, from: `+1202555010${n}`, started_at: n >> 1, outcome: 'completed' }, [
        n === 3 ? '100% Broken' : 'fine',
      ]);
    }
    await calls.add({ ...row, id: 'c4', from: null, started_at: 0, outcome: null });
    const ids = async (query) => (await calls.list(query)).calls.map(({ id }) => id);
    const { next } = await calls.list({ limit: 2 });
    expect([await ids({ limit: 2 }), await ids({ after: next })]).toEqual([
      ['c4', 'c3'],
      ['c2', 'c1', 'c0'],
    ]);
    expect([
      await ids({ search: '%' }),
      await ids({ search: 'broken' }),
      await ids({ search: '(202) 555-0101' }),
    ]).toEqual([['c3'], ['c3'], ['c1']]);
    expect(await ids({ live: true })).toEqual([]);
  });
});
