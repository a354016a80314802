import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { openDatabase } from '../../adapters/database/database.js';
import { createClient } from '../../adapters/temporal/client.js';
import { replayRecord } from '../../adapters/temporal/replay.js';
import { fold } from '../../engine/protocol/fold.js';
import { loadCalls } from '../../postflow/dreaming/recorded-calls.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually, joinCall } from '../support/calls.js';
import { riff, spawnRiff } from '../support/riff.js';
import { TOKEN } from '../support/stack.js';

// `riff dev` starts on what the release 533e051 left in a data folder. See record.ts.
const cwd = mkdtempSync(join(tmpdir(), 'riff-upgrade-'));
const dataDir = join(cwd, '.riff');
let [recorded, backend, dev, url, client] = [];

const read = (path: string) => readFileSync(join(dataDir, path), 'utf8');
const request = (path: string, body?: object) =>
  fetch(`${url}/api${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
const api = async (path: string, body?: object) => (await request(path, body)).json();
const notesOn = (call: string) => backend.requests.flatMap(({ json }) => (json?.call === call ? json.about : []));
const actionOf = async (call: string, title: string) =>
  (await api(`/actions?view=all&callId=${call}`)).actions.find((action) => action.title === title);

beforeAll(async () => {
  cpSync('tests/upgrade/project', cwd, { recursive: true });
  execFileSync('tar', ['-xzf', 'tests/upgrade/533e051.tar.gz', '-C', cwd]);
  recorded = JSON.parse(readFileSync(join(cwd, 'recorded.json'), 'utf8'));
  backend = await startBackend(() => [200, { text: 'Fresh news.' }]);
  dev = spawnRiff(['dev', '--port', '0'], { cwd, env: { BACKEND: backend.url, RIFF_TOKEN: TOKEN } });
  [, url] = await dev.waitFor(/(http:\S+)\/#token=/);
  client = createClient({
    address: `127.0.0.1:${JSON.parse(read('temporal/server.json')).port}`,
    namespace: 'default',
  });
});

beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(dev.printed.all)));

afterAll(async () => {
  await client?.connection.close();
  await Promise.all([dev?.stop('SIGINT'), backend?.stop()]);
  rmSync(cwd, { recursive: true, force: true });
});

test('finished calls, by key, by voice and of a Playbook, show what that release showed', async () => {
  expect(Object.values(recorded.calls).map(({ outcome }) => outcome)).toEqual([
    'completed',
    'completed',
    'ordered',
    'caller_hung_up',
  ]);
  for (const shown of Object.values(recorded.calls)) {
    expect(await api(`/calls/${shown.id}`)).toMatchObject({ ...shown, archived: true });
    expect((await request(`/calls/${shown.id}/audio`)).status).toBe(200);
  }
  const bakery = (report) => report.versions.find(({ flow }) => flow === 'bakery');
  expect(bakery(recorded.quality)).toBeDefined();
  expect(bakery(await api('/quality'))).toMatchObject(bakery(recorded.quality));
});

test('their histories give the inputs that were archived, a result after the hang-up included', async () => {
  const inputs = ({ journal }) => journal.map(({ reached, ...input }) => input);
  for (const kind of ['finished', 'spoken', 'playbook', 'late']) {
    const { id } = recorded.calls[kind];
    const archived = JSON.parse(read(`calls/${id}/record.json`));
    expect(inputs(await replayRecord(read(`calls/${id}/history.json`)))).toEqual(inputs(archived));
  }
  expect(JSON.parse(read(`calls/${recorded.calls.late.id}/record.json`)).journal.at(-1).type).toBe('result');
});

test("an archive that today's step would fold otherwise still shows what happened, and replay says where", async () => {
  const { id, path, spoken, outcome } = recorded.calls.spoken;
  const record = JSON.parse(read(`calls/${id}/record.json`));
  const { states } = record.start.plan;
  states.hours = { ...states.sorry, name: 'hours' };
  expect(fold(record).state.outcome).toBe('sorry');
  writeFileSync(join(dataDir, `calls/${id}/record.json`), JSON.stringify(record));

  expect(await api(`/calls/${id}`)).toMatchObject({ path, spoken, outcome });
  expect(JSON.stringify(await api(`/calls/${id}/debug`, { action: 'list_visits' }))).toContain('bye#1');
  expect(await (await request(`/calls/${id}/replay.html`)).text()).toContain('bye#1');
  const stores = { database: openDatabase({ dataDir }), blobs: folderBlobs(dataDir) };
  const { calls } = await loadCalls(stores, { flow: 'desk' }, 10).finally(stores.database.close);
  const studied = calls.find((call) => call.id === id);
  expect([studied.events.at(-1).outcome, studied.goals[0].wanted]).toEqual([outcome, 'option:hours']);

  const { status, stdout } = await riff(['replay', id, '--json'], { cwd });
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { path, outcome, difference: { visit_id: 'menu#1', was: expect.arrayContaining(['say “Nine to five.”']) } },
  ]);
});

test('an open question is answered, and its flow goes on', async () => {
  const { id } = recorded.calls.finished;
  const question = await actionOf(id, 'Approve?');
  expect(question.status).toBe('needs_staff');
  await api(`/actions/${question.id}/answer`, { choice: 'approve' });
  await eventually(async () => expect((await api(`/actions/${question.parentId}`)).status).toBe('done'));
  expect(notesOn(id)).toEqual(['approve']);
});

test("a waiting callback makes its second attempt, on today's build", async () => {
  const callback = await actionOf(recorded.calls.finished.id, 'callback');
  expect(callback.status).toBe('waiting');
  await api(`/actions/${callback.id}/retry`, {});
  const ringing = await eventually(async () => (await api('/phone')).ringing[0].id);
  const { socket } = await api(`/phone/ringing/${ringing}/answer`, {});
  expect([ringing, await joinCall([url], socket).ended()]).toEqual([`${callback.id}-call-2`, 'greeted']);
  await eventually(async () => expect((await api(`/actions/${callback.id}`)).status).toBe('done'));
});

test('the published version answers, with the content that its Schedule fetches', async () => {
  const { scheduleId } = await eventually(async () => {
    for await (const schedule of client.schedule.list()) if (schedule.scheduleId.includes(':news:')) return schedule;
    throw new Error('The Schedule is not listed.');
  });
  const schedule = client.schedule.getHandle(scheduleId);
  const { info } = await schedule.describe();
  expect(info.createdAt.getTime()).toBeLessThan(
    JSON.parse(read(`calls/${recorded.calls.late.id}/record.json`)).start.startedAt,
  );
  expect(info.nextActionTimes[0].getTime()).toBeGreaterThan(Date.now() - 60_000);
  await schedule.trigger();
  await eventually(async () => expect(JSON.stringify(await api('/flows/news/options'))).toContain('Fresh news.'));
  const caller = await browserCaller([url], 'news');
  await caller.ended();
  await eventually(async () => expect((await api(`/calls/${caller.id}`)).spoken).toContain('Fresh news.'));
});

test('a call that was live when that release stopped is ended and archived, and its promises are kept once', async () => {
  await eventually(async () => {
    const [listed] = (await api(`/calls?search=${recorded.live}`)).calls;
    expect([listed.outcome, notesOn(recorded.live).sort()]).toEqual(['terminated', ['ended', 'promised']]);
  });
  expect(await api(`/calls/${recorded.live}`)).toMatchObject({
    archived: true,
    spoken: expect.arrayContaining(['Promised.']),
  });
});
