import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { silentLogger } from '../../adapters/logger.js';
import { createToolRunner } from '../../adapters/tools/runner.js';
import { createVault } from '../../adapters/vault.js';
import { maskValues, openValues, seal } from '../../engine/sealed.js';
import { hostProblem } from '../../engine/tools/http-target.js';
import { runRealTool } from '../../simulator/real-world.js';
import { startBackend } from '../support/backend.js';

const [backend, elsewhere] = [await startBackend(), await startBackend()];
const vault = createVault();
const env = { BASE: backend.url, SLASHED: `${backend.url}/`, TOKEN: 'tok/en+secret' };
const runner = createToolRunner({ database: openMemoryDatabase(), vault, logger: silentLogger, env });

function run({ args = {}, scope = {}, deadlineMs = 60_000, ...tool }) {
  const spec = { kind: 'http', method: 'POST', url: '{{ env.BASE }}/things', headers: {}, ...tool };
  const request = { name: 'tool', spec, args, scope, callId: 'c1', key: 'c1-j1', config: {}, deadlineAt: deadlineMs };
  return runRealTool(runner, request, { folder: '', now: 0 });
}
const inTurn = (...answers) => {
  backend.answer = () => (answers.length > 1 ? answers.shift() : answers[0]);
};

beforeEach(() => {
  backend.requests.length = 0;
  inTurn([200, { id: 7 }]);
});
afterAll(() => Promise.all([backend.stop(), elsewhere.stop()]));

describe('the request', () => {
  test('has its arguments as JSON and its idempotency key', async () => {
    expect(await run({ args: { text: 'a "b"' } })).toMatchObject({ status: 'ok', value: { id: 7 }, attempts: 1 });
    expect(backend.requests).toMatchObject([{ method: 'POST', url: '/things', json: { text: 'a "b"' }, key: 'c1-j1' }]);
  });

  test("keeps a caller's words as text in the path, the query and a header", async () => {
    const words = '../a b?c=d&e#f\r\nx-evil: é';
    await run({
      url: '{{ env.SLASHED }}/things/{{ slots.words }}?q={{ args.words | lower }}&key={{ env.TOKEN }}',
      headers: { 'x-note': 'Said {{ slots.words }}' },
      args: { words },
      scope: { slots: { words } },
    });
    const [{ url, headers }] = backend.requests;
    const { pathname, searchParams } = new URL(url, backend.url);
    expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'things', words]);
    expect(Object.fromEntries(searchParams)).toEqual({ q: words, key: env.TOKEN });
    expect(decodeURIComponent(headers['x-note'])).toBe(`Said ${words}`);
    expect(headers['x-evil']).toBeUndefined();
  });

  test('of a GET has the other arguments as its query', async () => {
    await run({
      method: 'GET',
      url: '{{ env.BASE }}/things/{{ args.id }}',
      args: { id: 4, tag: ['a', 'b c'], no: null },
    });
    expect(backend.requests[0].url).toBe('/things/4?tag=a&tag=b+c');
  });

  test('may take its host from an expression over env', async () => {
    await run({ url: '{{ env.UNSET or env.BASE }}/things/{{ args.id }}', args: { id: 'a/b' } });
    expect(backend.requests[0].url).toBe('/things/a%2Fb');
  });

  test.each([
    ['{{ args.x }}/things', elsewhere.url],
    ['{{ args.x | trim }}/things', elsewhere.url],
    ['{{ env.BASE }}{{ args.x }}', `@${new URL(elsewhere.url).host}`],
    ['http://127.0.0.1:{{ args.x }}/things', new URL(elsewhere.url).port],
  ])('to %s is refused: no caller chooses the host', async (url, x) => {
    expect(await run({ url, args: { x } })).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('choose the host'),
      attempts: 1,
    });
    expect(hostProblem(url)).toMatch(/choose the host/);
    expect([...backend.requests, ...elsewhere.requests]).toEqual([]);
  });

  test.each(['..', '.', '', null])('is refused when %j would name another resource', async (id) => {
    const result = await run({ method: 'DELETE', url: '{{ env.BASE }}/things/{{ args.id }}', args: { id } });
    expect(result).toMatchObject({ status: 'failed', code: 'bad_request' });
    expect(backend.requests).toEqual([]);
  });

  test('names an environment variable that is not set', async () => {
    expect((await run({ url: '{{ env.UNSET }}/things' })).message).toMatch(/UNSET is not set/);
  });

  test('follows a redirect on its own host only', async () => {
    inTurn([307, '', { location: '/moved' }], [307, '', { location: `${elsewhere.url}/x` }]);
    expect(await run({ args: { a: 1 } })).toMatchObject({ status: 'failed', code: '307' });
    expect(backend.requests[1]).toMatchObject({ url: '/moved', json: { a: 1 } });
    expect(elsewhere.requests).toEqual([]);
  });
});

describe('the result', () => {
  test.each([
    // status, idempotent, result, requests
    [404, true, 'failed', 1],
    [500, false, 'failed', 1],
    [500, true, 'failed', 3],
    [503, false, 'failed', 3],
    [504, false, 'unknown', 1],
    [504, true, 'unknown', 3],
  ])('of HTTP %i, idempotent %s, is %s after %i requests under one key', async (code, idempotent, status, attempts) => {
    inTurn([code, 'no']);
    expect(await run({ idempotent })).toMatchObject({
      status,
      code: String(code),
      message: `HTTP ${code}: no`,
      attempts,
    });
    expect(backend.requests.map(({ key }) => key)).toEqual(Array(attempts).fill('c1-j1'));
  });

  test('stays unknown when a later attempt merely fails', async () => {
    inTurn([504], [503]);
    expect(await run({ idempotent: true })).toMatchObject({ status: 'unknown', attempts: 3 });
  });

  test('comes after the wait that the server asked for', async () => {
    inTurn([429, '', { 'retry-after': '7' }], [204]);
    const result = await run({});
    expect(result).toMatchObject({ status: 'ok', value: null, attempts: 2 });
    expect(result.tookMs).toBeGreaterThanOrEqual(7000);
  });

  test('is unknown, and not retried, when the connection drops', async () => {
    backend.answer = (_request, response) => void response.destroy();
    expect(await run({})).toMatchObject({ status: 'unknown', attempts: 1 });
  });

  test('is failed when nothing listens, and names no address', async () => {
    const gone = await startBackend();
    await gone.stop();
    const result = await run({ url: `${gone.url}/x` });
    expect(result).toMatchObject({ status: 'failed', code: 'ECONNREFUSED', attempts: 3 });
    expect(result.message).not.toContain('127.0.0.1');
  });

  test('is unknown at the deadline, and nothing begins after it', async () => {
    inTurn(undefined);
    expect(await run({ deadlineMs: 0 })).toMatchObject({ status: 'not_started', attempts: 0 });
    expect(backend.requests).toEqual([]);
    expect(await run({ deadlineMs: 100 })).toMatchObject({ status: 'unknown', code: 'deadline' });
  });

  test('is capped, even if the reply never ends', async () => {
    backend.answer = (_request, response) => void response.write('x'.repeat(300_000));
    expect(await run({ method: 'GET' })).toMatchObject({ status: 'failed', code: 'too_large', attempts: 1 });
    expect(await run({})).toMatchObject({ status: 'unknown', code: 'too_large', attempts: 1 });
  });

  test.each([200, 400])('of HTTP %i gives back neither env nor a sealed value', async (status) => {
    backend.answer = ({ url, headers, json }) => [status, { url, auth: headers.authorization, pin: Number(json.pin) }];
    const result = await run({
      url: '{{ env.BASE }}/x/{{ args.pin }}?key={{ env.TOKEN }}',
      headers: { authorization: 'Bearer {{ env.TOKEN }}' },
      args: { pin: seal(vault, 'c1', { value: '4821', spoken: '4 8 2 1' }) },
    });
    expect(backend.requests[0]).toMatchObject({
      json: { pin: '4821' },
      headers: { authorization: `Bearer ${env.TOKEN}` },
    });
    expect(JSON.stringify(maskValues(result))).not.toMatch(/4821|secret/);
    if (status === 200) expect(openValues(vault, result.value.pin)).toBe('4821');
  });
});
