import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { actionStore } from '../../adapters/database/actions.js';
import { dialLines } from '../../adapters/database/dial-lines.js';
import { doNotCallList } from '../../adapters/database/do-not-call.js';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { onEachDatabase } from '../support/databases.js';

const opening = {
  kind: 'action',
  title: 'send',
  callId: 'c1',
  flow: 'shop',
  caller: '+12025550142',
  promisedBy: 'order',
  parentId: null,
  args: {},
  slots: {},
  details: null,
  choices: [],
};

onEachDatabase('the staff queue', (fresh) => {
  async function open() {
    const database = await fresh();
    const store = actionStore(database);
    let at = Date.now();
    const add = (id, change, more) =>
      store.record({
        id,
        key: '1.1',
        event: { at: at++, type: 'queued', message: 'Queued.' },
        opening: { ...opening, ...more },
        change,
      });
    return { store, add, queue: createActionQueue({ database, temporal: () => Promise.reject(new Error('unused')) }) };
  }

  test('sorts entries into views', async () => {
    const { add, queue } = await open();
    await add('waiting', { status: 'waiting', deadlineAt: Date.now() + 600_000 });
    await add('overdue', { status: 'running', deadlineAt: 1 });
    await add('done', { status: 'done', deadlineAt: 1 }, { caller: '+12025550199', title: '100% Done' });
    await add('failed', { status: 'failed' });
    await add('question', { status: 'needs_staff' }, { kind: 'question', callId: 'c2' });
    const ids = async (filter) => (await queue.list(filter)).map(({ id }) => id);
    expect(await ids({ view: 'attention' })).toEqual(['question', 'failed', 'overdue']);
    expect(await queue.list({ view: 'overdue' })).toMatchObject([
      { id: 'overdue', overdue: true, can: ['cancel', 'resolve'] },
    ]);
    expect(await ids({ callId: 'c2' })).toEqual(['question']);
    expect(await ids({ search: '(202) 555-0199' })).toEqual(['done']);
    expect(await ids({ search: '% d' })).toEqual(['done']);
    expect(await ids({ limit: 2, offset: 1 })).toEqual(['failed', 'done']);
    expect(await queue.counts()).toMatchObject({ all: 5, attention: 3, overdue: 1, waiting: 1, cancelled: 0 });
  });

  test('takes a repeated record once, even after later ones', async () => {
    const { add, store, queue } = await open();
    const record = (key, type, status) =>
      store.record({ id: 'a', key, event: { at: 5, type, message: '' }, change: { status } });
    await add('a', { status: 'waiting' });
    await Promise.all([record('1.2', 'started', 'running'), record('1.2', 'started', 'running')]);
    await record('1.3', 'done', 'done');
    await add('a', { status: 'waiting' });
    expect(await queue.get('a')).toMatchObject({
      status: 'done',
      attempts: 1,
      events: [{ type: 'queued' }, { type: 'started' }, { type: 'done' }],
    });
  });

  test('lets one of two people resolve an entry, with a note', async () => {
    const { add, queue } = await open();
    await add('a', { status: 'failed' });
    await expect(queue.resolve('a', { by: 'Ada', note: ' ' })).rejects.toMatchObject({ status: 400 });
    await expect(queue.answer('a', { by: 'Ada', choice: 'x' })).rejects.toThrow(/cannot answer.*You can resolve/);
    await expect(queue.cancel('b\0', { by: 'Ada' })).rejects.toMatchObject({ status: 404 });
    const tries = await Promise.allSettled(['Ada', 'Bo'].map((by) => queue.resolve('a', { by, note: 'Rang them.' })));
    expect(tries.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(await queue.get('a')).toMatchObject({
      status: 'resolved',
      can: [],
      events: [{}, { type: 'resolved', note: 'Rang them.' }],
    });
  });

  test("exports callers' words as text, never as formulas", async () => {
    const { add, queue } = await open();
    const titles = ['=1+1', ' @SUM(A1)', '-2+3', '\t=1', 'a;=1', 'two\n"lines", ⟦sealed:v1.a.b⟧\0'];
    for (const title of titles) await add(title.replace('\0', '').length + title[0], {}, { title, details: '+cmd' });
    const rows = parse(await queue.csv({ limit: 1 }), { columns: true, bom: true });
    expect(rows).toHaveLength(titles.length);
    expect(rows[0]).toMatchObject({ title: 'two\n"lines", ••••', caller: "'+12025550142", details: "'+cmd" });
    for (const cell of rows.flatMap(Object.values)) expect(cell).not.toMatch(/(^|;)\s*[=+@-]/);
  });

  test('shares out a limited number of lines, one to a number', async () => {
    const lines = dialLines(await fresh(), 3);
    const taken = await Promise.all(Array.from({ length: 12 }, (_, n) => lines.take(`call${n}`, `number${n}`, 0)));
    const holder = taken.indexOf(true);
    expect(taken.filter(Boolean)).toHaveLength(3);
    expect(await lines.take(`call${holder}`, `number${holder}`, 0)).toBe(true);
    await lines.release(`call${taken.lastIndexOf(true)}`);
    expect(await lines.take('same', `number${holder}`, 0)).toBe(false);
    expect(await lines.take('other', 'another', 0)).toBe(true);
    expect(await lines.take('much later', `number${holder}`, 86_400_000)).toBe(true);
  });

  test('knows a do-not-call number in any spelling', async () => {
    const list = doNotCallList(await fresh());
    await list.add({ number: '(202) 555-0142', by: 'Ada' });
    await list.add({ number: '+1 202 555 0142', by: 'Bo' });
    expect(await list.list()).toMatchObject([{ number: '+12025550142', by: 'Ada' }]);
    expect([await list.has('12025550142'), await list.remove('202.555.0142'), await list.has('+12025550142')]).toEqual([
      true,
      true,
      false,
    ]);
    await expect(list.add({ number: 'soon', by: 'Ada' })).rejects.toThrow(/not a phone number/);
  });
});
