import { defaultPayloadConverter as json } from '@temporalio/common';
import { expect, test } from 'vitest';
import { createLargeValueCodec, LARGE_PAYLOAD_BYTES } from '../../adapters/temporal/large-values.js';
import { MAX_JOBS } from '../../engine/call/limits.js';
import { MAX_PLAN_BYTES } from '../../engine/compile/limits.js';

function setUp(failing = false) {
  const stored = new Map();
  const codec = createLargeValueCodec({
    get: async (key) => stored.get(key),
    stat: async (key) => stored.get(key),
    put: async (key, body) => (failing ? Promise.reject(new Error('The disk is full.')) : void stored.set(key, body)),
  });
  const encode = async (value, workflowId = 'call-c1') =>
    (await codec.encode([json.toPayload(value)], { type: 'workflow', namespace: 'default', workflowId }))[0];
  const decode = async (payload) => json.fromPayload((await codec.decode([payload]))[0]);
  return { stored, encode, decode };
}
const text = (bytes: number, seed = '') => seed.padEnd(bytes, 'é'.padEnd(1000, 'x'));
const rows = { rows: [text(20_000)] };

test('a result is one file, whether it is a result, an argument, a slot or part of a state', async () => {
  const { stored, encode, decode } = setUp();
  const holders = [
    [{ result: { status: 'ok', value: rows } }, 'call-c1'],
    [{ state: { results: { list: rows }, slots: { copy: rows, small: 1 } } }, 'call-c1'],
    [{ action: { args: { rows } } }, 'action-c1-j4-run2'],
  ];
  for (const [holder, workflowId] of holders) {
    const payload = await encode(holder, workflowId);
    expect(payload.data.length).toBeLessThan(500);
    expect(await decode(payload)).toEqual(holder);
  }
  expect([...stored.keys()]).toEqual([expect.stringMatching(/^calls\/c1\/values\//)]);
});

test("a callback's values are in its own folder, and other workflows keep theirs", async () => {
  const { stored, encode } = setUp();
  await encode({ value: rows }, 'action-c1-j4-call2-j7');
  await encode({ value: rows }, 'prepare-v1');
  expect([...stored.keys()]).toEqual([expect.stringMatching(/^calls\/c1-j4-call2\/values\//)]);
});

test("a call's history holds a plan of ordinary size, and an action's a reference", async () => {
  const { encode } = setUp();
  expect((await encode({ start: { plan: rows } })).data.length).toBeGreaterThan(20_000);
  expect((await encode({ origin: { plan: rows } }, 'action-c1-j4')).data.length).toBeLessThan(500);
});

test.for([
  ['just too small to be stored by themselves', 16_000],
  ['stored by themselves', 17_000],
])(
  'the largest plan, with a result for every job that a call may have, %s, makes a small payload',
  async ([, bytes]) => {
    const { encode, decode } = setUp();
    const results = Array.from({ length: MAX_JOBS }, (_, job) => [`do${job}`, text(bytes, String(job))]);
    const largest = { start: { plan: text(MAX_PLAN_BYTES) }, state: { results: Object.fromEntries(results) } };
    const payload = await encode(largest);
    expect(payload.data.length).toBeLessThan(LARGE_PAYLOAD_BYTES);
    expect(JSON.stringify(await decode(payload)) === JSON.stringify(largest)).toBe(true);
  },
);

test('while the store takes no writes, a value that Temporal can hold stays in its payload', async () => {
  const { encode, decode } = setUp(true);
  expect(await decode(await encode({ value: rows }))).toEqual({ value: rows });
  await expect(encode({ value: text(3_000_000) })).rejects.toThrow('The disk is full.');
});

test('a missing value is named', async () => {
  const { stored, encode, decode } = setUp();
  const payload = await encode({ value: rows });
  stored.clear();
  await expect(decode(payload)).rejects.toThrow(/refers to calls\/c1\/values\/\w+, which is not in the blob store/);
});
