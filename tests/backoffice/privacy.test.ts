import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { actionStore } from '../../adapters/database/actions.js';
import { callRows } from '../../adapters/database/call-rows.js';
import { callStore } from '../../adapters/database/calls.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { withFile } from '../../adapters/database/sqlite-damage.js';
import { defineTopic } from '../../adapters/database/topic.js';
import { silentLogger } from '../../adapters/logger.js';
import { freePort } from '../../adapters/ports.js';
import { databaseFile, dropFreedBytes, emptyLog } from '../../adapters/temporal/server.js';
import { requestBrowserCall } from '../../cli/caller/requests.js';
import { loadConfig } from '../../cli/config.js';
import { createContext } from '../../cli/context.js';
import { checkKeys } from '../../cli/doctor-storage.js';
import { startGateway } from '../../cli/services/gateway.js';
import { listen } from '../../cli/services/http.js';
import { erase } from '../../postflow/privacy/erase.js';
import { deleteExpired } from '../../postflow/privacy/retention.js';
import { restoreQueue } from '../../postflow/storage/restore-queue.js';
import { release } from '../../preflow/releases.js';
import { browserCaller, eventually, joinCall } from '../support/calls.js';
import { onEachDatabase } from '../support/databases.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { staffQueueOf } from './staff-queue.js';

const DAY = 86_400_000;
const FILES = {
  'riff.yaml': 'retention: { days: 30 }',
  'flow.yaml': `
riff: 1
name: leave
start: number
tools: { echo: { module: ./tools.ts }, refuse: { module: ./tools.ts } }
defaults: { no_input_after: 5m }
states:
  number: { collect: { phone: { type: phone, ask: Number. } }, next: menu }
  pin: { collect: { pin: { type: digits, length: 8, sensitive: true, ask: Pin. } }, next: echo }
  echo: { do: echo, deadline: 60s, with: { pin: "{{ slots.pin }}" }, next: refuse }
  refuse: { do: refuse, defer: true, with: { pin: "{{ results.echo.pin }}" }, next: bye }
  menu: { choose: Menu., options: { ring: { key: 1, to: ring }, pin: { key: 2, to: pin }, bye: { key: 9, to: bye } } }
  ring:
    do: callback
    defer: true
    with: { to: "+12025550101", flow: ./tell.yaml, inputs: { about: "{{ slots.phone }}" }, ring_for: 100ms, retry_after: 1d }
    next: bye
  bye: { end: completed }
`,
  'tools.ts': `export const echo = (input) => input;
    export const refuse = ({ pin }) => { throw new Error('No ' + pin + ' of ' + pin.length); };`,
  'tell.yaml':
    'riff: 1\nname: tell\nstart: tell\nslots: { about: { input: true } }\nstates: { tell: { end: told, say: Hello. } }',
};
let stack, stores, entry;

beforeAll(async () => {
  stack = await startStack({ keysOnly: true, temporal: 'own', files: FILES });
  stores = { database: await stack.context.database(), blobs: await stack.context.blobs(), client: stack.client };
  ({ entry } = await staffQueueOf(stack));
});
afterAll(() => stack?.stop());

const archived = (id) => eventually(() => stack.client.workflow.result(`archive-${id}`));
const listed = async (id) => (await callStore(stores.database).get(id)) !== undefined;

/** In another process, since closing the database's file in this one would drop SQLite's locks on it. */
const filesHolding = (pattern, folder = stack.dataDir) =>
  spawnSync('grep', ['-rlE', pattern, folder], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);

async function leaveNumber(digits, key) {
  const caller = await browserCaller([stack.url], 'leave');
  await caller.press(digits + key);
  await archived(caller.id);
  await stack.client.workflow.result(`after-${caller.id}`);
  return caller.id;
}

let pinCall;
/** One for the whole file. Its deferred tool fails. */
function callWithPin() {
  pinCall ??= leaveNumber('2025550146', '273914682');
  return pinCall;
}

test('riff erase leaves nothing of a caller or of the calls made for them, and all of everyone else', async () => {
  const [erased, other] = await Promise.all([leaveNumber('2025550142', '1'), leaveNumber('2025550143', '9')]);
  const action = await entry(erased, { status: 'waiting', nextAt: expect.any(Number) });
  const callback = `${action.id}-call-1`;
  await archived(callback);
  expect(await erase(stores, { number: '+12025550142' }, { dryRun: true })).toMatchObject({
    calls: [erased, callback],
  });
  expect(filesHolding('2025550142')).toContainEqual(expect.stringContaining('record.json'));

  const { status, stdout, stderr } = await riff(['erase', '(202) 555-0142', '--json', '--data', stack.dataDir], {
    env: stack.env,
  });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    calls: [erased, callback],
    actionsStopped: [action.id],
    workflows: 7,
    workflowsPending: 0,
  });
  expect(filesHolding(`2025550142|${erased}`)).toEqual([]);
  await expect(stack.client.workflow.getHandle(`call-${erased}`).fetchHistory()).rejects.toThrow(/not found/i);
  await eventually(() =>
    expect([emptyLog(stack.temporal.folder), filesHolding('2025550142', stack.temporal.folder)]).toEqual([true, []]),
  );
  expect(filesHolding('2025550143', stack.temporal.folder)).not.toEqual([]);
  expect([await listed(other), (await stores.blobs.list(`calls/${other}`)).length > 0]).toEqual([true, true]);
});

test("what a server that did not overwrite has left in Temporal's file is dropped", () => {
  const folder = join(stack.folder, 'earlier');
  mkdirSync(folder);
  emptyLog(stack.temporal.folder);
  spawnSync('cp', [databaseFile(stack.temporal.folder), folder]);
  withFile(databaseFile(folder), 'rw', (file) =>
    file.exec("pragma secure_delete = off; create table t (a); insert into t values ('2025550199'); drop table t"),
  );
  expect(filesHolding('2025550199', folder)).not.toEqual([]);
  expect([dropFreedBytes(folder), filesHolding('2025550199', folder)]).toEqual([true, []]);
});

test('a PIN that tools echo is in no history, archive or table', async () => {
  const id = await callWithPin();
  const failed = await entry(id, { status: 'failed' });
  expect(failed).toMatchObject({ args: { pin: '••••' }, error: { message: 'No •••• of 8' } });
  const histories = await Promise.all(
    [`call-${id}`, `after-${id}`, failed.workflowId].map((workflowId) =>
      stack.client.workflow.getHandle(workflowId).fetchHistory(),
    ),
  );
  const stored = Buffer.concat(histories.map((history) => history.constructor.encode(history).finish()));
  expect([stored.includes('2025550146'), stored.includes('73914682'), filesHolding('73914682')]).toEqual([
    true,
    false,
    [],
  ]);
});

test('a live call is not erased', async () => {
  const caller = await browserCaller([stack.url], 'leave');
  await eventually(async () => expect(await listed(caller.id)).toBe(true));
  await expect(erase(stores, { callId: caller.id })).rejects.toThrow(/still going on/);
  caller.hangUp();
  await archived(caller.id);
});

test('retention deletes a call after its days, unless something is still owed', async () => {
  const [owed, plain] = await Promise.all([leaveNumber('2025550144', '1'), leaveNumber('2025550145', '9')]);
  expect(await deleteExpired(stores, 30, Date.now() + 29 * DAY)).toEqual({ deleted: 0, kept: 0 });

  const calls = callStore(stores.database);
  for (const id of [owed, plain]) await calls.save({ ...(await calls.get(id)), started_at: Date.now() - 31 * DAY });
  const { queues } = await stack.context.temporal();
  await eventually(() => stack.client.schedule.getHandle(`retention:${queues.background}`).trigger('BUFFER_ONE'));
  await eventually(async () => expect(await listed(plain)).toBe(false));
  expect(await stores.blobs.list(`calls/${plain}`)).toEqual([]);
  expect(await deleteExpired(stores, 30, Date.now())).toEqual({ deleted: 0, kept: 1 });
});

/** Another process on the stack's data folder. */
function anotherProcess(env = {}) {
  const config = loadConfig({
    dataDir: stack.dataDir,
    file: join(stack.folder, 'riff.yaml'),
    env: { ...stack.env, ...env },
  });
  const context = createContext(config, silentLogger);
  onTestFinished(context.close);
  return context;
}

test('a call made wholly while Temporal is away is erased by either of its numbers', async () => {
  const [{ plan }] = (await stack.context.catalog()).flows().filter(({ name }) => name === 'leave');
  await release(await stack.context.releases(), 'leave', plan.version);
  const context = anotherProcess({ TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` });
  const listening = await listen({ port: 0, host: '127.0.0.1' });
  context.defer(listening.close);
  (await context.speech()).warm = async () => {};
  await (await startGateway(context, listening)).open();
  const { id, socket } = await requestBrowserCall(
    { url: listening.url, token: stack.token },
    { flow: 'leave', from: '+12025550147' },
  );
  const caller = joinCall([listening.url], socket);
  await caller.press('20255501489');
  await caller.ended();
  await eventually(async () => {
    expect(await stores.blobs.list(`calls/${id}/recording`)).not.toEqual([]);
    expect(await erase(stores, { number: '+12025550148' }, { dryRun: true })).toMatchObject({ calls: [id] });
  });
  // The SDK throws from a timer if its connection is closed between two tries of a request.
  (await context.temporal()).close = async () => {};
  await context.close();

  expect(await listed(id)).toBe(false);
  expect(await erase(stores, { number: '+12025550147' })).toMatchObject({ calls: [id], workflows: 0 });
  expect([await stores.blobs.list(`calls/${id}`), filesHolding('202555014[78]')]).toEqual([[], []]);
});

test('a lost staff queue is rebuilt from Temporal', async () => {
  const id = await callWithPin();
  await entry(id, { status: 'failed' });
  const [database, temporal] = [openMemoryDatabase(), await stack.context.temporal()];
  // The call lists its promise a moment before the action does.
  const entries = async (from) =>
    (await actionStore(from).find({ callId: id }, 0, { limit: 9 })).map(({ created_at: _, ...rest }) => rest);
  await eventually(async () => {
    await restoreQueue({ ...stores, database }, temporal);
    expect(await entries(database)).toEqual(await entries(stores.database));
  });
  expect(await restoreQueue({ ...stores, database }, temporal)).toBe(0);
});

test('nothing starts over a missing or wrong key that stored data needs, until it is given up', async () => {
  await entry(await callWithPin(), { status: 'failed' });
  const file = join(stack.dataDir, 'vault.key');
  const key = readFileSync(file);
  onTestFinished(() => writeFileSync(file, key));
  rmSync(file);
  const { status, stderr } = await riff(['gateway', '--port', '0', '--data', stack.dataDir], { env: stack.env });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/vault\.key is missing.*staff can retry.*\n.*Restore/)]);
  expect(existsSync(file)).toBe(false);
  writeFileSync(file, 'another key');
  await expect(anotherProcess().checkKeys()).rejects.toThrow('vault.key is not the key that was in use');
  writeFileSync(file, '');
  await expect(anotherProcess().checkKeys()).rejects.toThrow(/vault.key is empty. Stored data needs it/);
  await expect(checkKeys(anotherProcess(), {})).rejects.toThrow('--accept-lost-keys');
  writeFileSync(file, key);
  await anotherProcess().checkKeys();

  const [before, after] = ['a', 'b'].map((letter) => letter.repeat(32));
  const encrypting = anotherProcess({ RIFF_PAYLOAD_KEY: before });
  await encrypting.checkKeys();
  const { client, queues } = await encrypting.temporal();
  const options = { workflowId: 'action-waits', taskQueue: queues.background, args: [{}], startDelay: '1d' };
  const waiting = await client.workflow.start('action', options);
  await eventually(async () => expect((await client.workflow.count('WorkflowId = "action-waits"')).count).toBe(1));
  for (const RIFF_PAYLOAD_KEY of ['', after])
    await expect(anotherProcess({ RIFF_PAYLOAD_KEY }).checkKeys()).rejects.toThrow('RIFF_PAYLOAD_KEY lacks a key');
  await anotherProcess({ RIFF_PAYLOAD_KEY: `${after},${before}` }).checkKeys();
  await waiting.terminate('Erased');
  await eventually(() => anotherProcess({ RIFF_PAYLOAD_KEY: after }).checkKeys());

  writeFileSync(file, '');
  await expect(checkKeys(anotherProcess(), {})).rejects.toThrow('--accept-lost-keys');
  await checkKeys(anotherProcess(), { acceptLostKeys: true });
  await anotherProcess().checkKeys();
  expect(readFileSync(file)).not.toEqual(key);
  expect(readFileSync(file)).toHaveLength(key.length);
});

onEachDatabase("a flow's own rows", (fresh) => {
  test('are found by their call_id column', async () => {
    const database = await fresh();
    const create = (db) => db.schema.createTable('notes').addColumn('call_id', 'text').execute();
    const db = database.tables(defineTopic('notes', [create]));
    await db
      .insertInto('notes')
      .values([{ call_id: 'a' }, { call_id: 'a' }, { call_id: 'ab' }])
      .execute();
    const rows = callRows(database);
    expect(await rows.count(['a'])).toEqual({ notes: 2 });
    await rows.delete('a');
    await rows.flush();
    expect(await db.selectFrom('notes').selectAll().execute()).toEqual([{ call_id: 'ab' }]);
  });
});
