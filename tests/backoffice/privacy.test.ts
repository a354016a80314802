import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { callRows } from '../../adapters/database/call-rows.js';
import { callStore } from '../../adapters/database/calls.js';
import { defineTopic } from '../../adapters/database/topic.js';
import { erase } from '../../postflow/privacy/erase.js';
import { deleteExpired } from '../../postflow/privacy/retention.js';
import { browserCaller, eventually } from '../support/calls.js';
import { onEachDatabase } from '../support/databases.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { officeOf } from './office.js';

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
  stack = await startStack({ keysOnly: true, files: FILES });
  stores = { database: await stack.context.database(), blobs: await stack.context.blobs(), client: stack.client };
  ({ entry } = await officeOf(stack));
});
afterAll(() => stack?.stop());

const archived = (id) => eventually(() => stack.client.workflow.result(`archive-${id}`));
const listed = async (id) => (await callStore(stores.database).get(id)) !== undefined;

/** In another process, since closing the database's file in this one would drop SQLite's locks on it. */
const filesHolding = (pattern) =>
  spawnSync('grep', ['-rlE', pattern, stack.dataDir], { encoding: 'utf8' }).stdout.split('\n').filter(Boolean);

async function leaveNumber(digits, key) {
  const caller = await browserCaller([stack.url], 'leave');
  await caller.press(digits + key);
  await archived(caller.id);
  await stack.client.workflow.result(`after-${caller.id}`);
  return caller.id;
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
  expect([await listed(other), (await stores.blobs.list(`calls/${other}`)).length > 0]).toEqual([true, true]);
});

test('a PIN that tools echo is in no history, archive or table', async () => {
  const id = await leaveNumber('2025550146', '273914682');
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
