import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MockActivityEnvironment } from '@temporalio/testing';
import { pino } from 'pino';
import { afterAll, expect, test } from 'vitest';
import { createToolActivities } from '../../activities/tools.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { describeTool } from '../../adapters/tools/load.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { createVault } from '../../adapters/vault.js';
import { seal } from '../../engine/sealed.js';
import { runRealTool } from '../../simulator/real-world.js';

// No node_modules is anywhere above this folder.
const folder = mkdtempSync(join(tmpdir(), 'riff-tools-'));
const write = (name, text) => writeFileSync(join(folder, name), text);
afterAll(() => rmSync(folder, { recursive: true }));

write('greeting.ts', `export const greet = (name: string): string => 'Hello ' + name;`);
write('plain.mjs', `import { z } from 'riff-voice'; export const double = ({ n }) => z.number().parse(n) * 2;`);
write(
  'tools.ts',
  `import { defineBackend, defineTool, defineTopic, ToolError } from 'riff-voice';
  import { z } from 'zod';
  import { greet } from './greeting.js';

  export const hello = defineTool({
    input: z.object({ name: z.string(), title: z.string().optional() }),
    output: z.object({ text: z.string(), key: z.string(), call: z.string(), now: z.number() }),
    run: ({ name }, { idempotencyKey, callId, now }) => ({ text: greet(name), key: idempotencyKey, call: callId, now: now() }),
  });
  export const wrong = defineTool({ output: z.object({ id: z.number() }), run: () => ({ id: 'x' }) });
  export const throws = defineTool({ run() { throw new Error('boom'); } });
  export const flaky = defineTool({ idempotent: true, run(_, { attempt }) { if (attempt < 3) throw new Error('boom'); return attempt; } });
  export const refuses = defineTool({ idempotent: true, run(options) { throw new ToolError('no', options); } });
  export const stops = defineTool({ run: (_, { signal }) => new Promise((_, reject) => { signal.onabort = () => reject(new Error('stopped')); }) });
  export const slow = defineTool({ run: (_, { signal }) => new Promise((resolve) => { signal.onabort = () => resolve('after all'); }) });
  export const leaks = defineTool({ run({ pin }, { log, env }) { log.info({ pin }, 'Checking ' + pin); throw new Error(pin + ' ' + env.KEY); } });

  const topic = defineTopic('keys', [(db) => db.schema.createTable('keys').addColumn('key', 'text').execute()]);
  const store = defineBackend('store', ({ database }) => ({
    add: (key) => database.tables(topic).insertInto('keys').values({ key }).returning('key').execute(),
  }));
  export const keeps = defineTool({ run: (_, context) => context.use(store).add(context.idempotencyKey) });
  export const tells = (_, { env }) => env.KEY;
  let runs = 0;
  export const counts = defineTool({ run: () => ++runs });
  export const limit = 3;`,
);

const vault = createVault();
const logged = [];
const logger = pino({ base: null, timestamp: false }, { write: (line) => logged.push(JSON.parse(line)) });
const runnerWith = (more) =>
  createToolRunner({ database: openMemoryDatabase(), vault, logger, env: { KEY: 'hunter22' }, ...more });
const specOf = (name, module = './tools.ts') => ({ kind: 'module', module, export: name });
const requestFor = (name, args = {}, more = {}) => ({
  name,
  spec: specOf(name),
  args,
  callId: 'c1',
  key: 'c1-j1',
  deadlineAt: 60_000,
  ...more,
});
const run = (name, args, more, runner = runnerWith()) =>
  runRealTool(runner, requestFor(name, args, more), { folder, now: 0 });

test('TypeScript runs with nothing installed, and an empty slot suits an optional field', async () => {
  const { value } = await run('hello', { name: 'Sam', title: null });
  expect(value).toMatchObject({ text: 'Hello Sam', key: 'c1-j1', call: 'c1' });
  expect(value.now).toBeLessThan(60_000);
});

test('a plain function in a JavaScript module is a tool', async () => {
  expect(await run('double', { n: 4 }, { spec: specOf('double', './plain.mjs') })).toMatchObject({ value: 8 });
});

test.each([
  [
    'hello',
    { name: 4 },
    { status: 'failed', code: 'bad_input', message: expect.stringContaining('name:'), attempts: 1 },
  ],
  ['wrong', {}, { status: 'unknown', code: 'bad_output', attempts: 1 }],
  ['throws', {}, { status: 'failed', message: 'boom', attempts: 1 }],
  ['flaky', {}, { status: 'ok', value: 3, attempts: 3 }],
  ['refuses', { code: 'full' }, { status: 'failed', code: 'full', attempts: 1 }],
  ['refuses', { retry: true }, { status: 'failed', attempts: 3 }],
  ['refuses', { unknown: true }, { status: 'unknown', attempts: 3 }],
])('%s with %j gives %j', async (name, args, result) => {
  expect(await run(name, args)).toMatchObject(result);
});

test('a tool stopped by its deadline has an unknown effect', async () => {
  expect(await run('stops', {}, { deadlineAt: 20 })).toMatchObject({ status: 'unknown', code: 'deadline' });
});

test('an answer just after the deadline is kept', async () => {
  const options = { folder, number: 1, inDoubt: false, graceMs: 60_000, now: () => 0 };
  const { result } = await runnerWith().attempt(requestFor('slow', {}, { deadlineAt: 20 }), options);
  expect(result).toEqual({ status: 'ok', value: 'after all' });
});

test('after an unknown effect only an idempotent tool runs', async () => {
  const options = { folder, number: 3, inDoubt: true, now: () => 0 };
  expect((await runnerWith().attempt(requestFor('throws'), options)).result.status).toBe('not_started');
  expect((await runnerWith().attempt(requestFor('flaky'), options)).result.status).toBe('ok');
});

test('a worker that was only stalled gives the answer it had, and does not run the tool again', async () => {
  const request = requestFor('counts', {}, { deadlineAt: Date.now() + 600_000 });
  const worker = () => createToolActivities({ runner: runnerWith(), folderOf: () => folder });
  const attempt = async ({ runTool }, number) =>
    (await new MockActivityEnvironment().run(runTool, request, { number, inDoubt: number > 1, rejoin: number > 1 }))
      .result;
  const stalled = worker();
  expect([await attempt(stalled, 1), await attempt(stalled, 2)]).toMatchObject([{ value: 1 }, { value: 1 }]);
  expect((await attempt(worker(), 2)).status).toBe('not_started');
});

test("secrets are masked in a tool's error and its log", async () => {
  const { message } = await run('leaks', { pin: seal(vault, 'c1', { value: '4821', spoken: '' }) });
  expect(message).toBe('•••• ••••');
  expect(logged).toMatchObject([{ call: 'c1', tool: 'leaks', pin: '••••', msg: 'Checking ••••' }]);
});

test('a module may return a value from the environment on purpose', async () => {
  expect((await run('tells')).value).toBe('hunter22');
});

test('a backend keeps a real table, unless a scenario stands in for it', async () => {
  expect((await run('keeps')).value).toEqual([{ key: 'c1-j1' }]);
  const runner = runnerWith({ backends: { store: { add: (key) => `stood in for ${key}` } } });
  expect((await run('keeps', {}, {}, runner)).value).toBe('stood in for c1-j1');
});

test('a check gets the input, or what is wrong with the module as it is now', async () => {
  expect(await describeTool(folder, specOf('hello'))).toMatchObject({
    ok: true,
    input: { required: ['name'] },
    idempotent: false,
  });
  expect((await describeTool(folder, specOf('helo'))).message).toMatch(/no export named "helo".*hello/);
  expect((await describeTool(folder, specOf('limit'))).message).toMatch(/is not a tool/);
  expect((await describeTool(folder, specOf('a', './none.ts'))).message).toMatch(/none.ts does not exist/);
  write('edited.ts', 'export const a = (;');
  expect((await describeTool(folder, specOf('a', './edited.ts'))).message).toMatch(/could not be loaded.*edited.ts:1/);
  write('edited.ts', 'export const a = () => 1;');
  expect((await describeTool(folder, specOf('a', './edited.ts'))).ok).toBe(true);
});
