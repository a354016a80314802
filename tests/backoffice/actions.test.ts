import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { queryRecord } from '../../adapters/temporal/call-runs.js';
import { PRIORITY } from '../../workflows/names.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { CALLEE, ERRANDS } from './errands.js';
import { staffQueueOf } from './staff-queue.js';

const SECRET = 'a signing secret';
const ADA = { by: 'Ada' };
/** What the backend answers each call, in turn. A function is awaited. After the last, it answers 200. */
const scripts = new Map();
let backend, hooks, telnyx, stack, queue, entry;

beforeAll(async () => {
  backend = await startBackend(({ url }) => {
    const next = scripts.get(url.split('/').at(-1))?.shift() ?? 200;
    return typeof next === 'function' ? next() : [next, { status: next }];
  });
  const refused = new Set();
  hooks = await startBackend(({ json }) => [refused.has(json.id) || !refused.add(json.id) ? 204 : 500]);
  const webhooks = [{ url: hooks.url.replace('//', '//riff:p%40ss@') }];
  telnyx = await startTelnyx();
  stack = await startStack({
    keysOnly: true,
    files: { ...ERRANDS, 'riff.yaml': JSON.stringify({ telnyx: telnyx.config, webhooks }) },
    env: { ...telnyx.env, BACKEND: backend.url, RIFF_WEBHOOK_SECRET: SECRET },
  });
  telnyx.sendTo(stack.url);
  ({ queue, entry } = await staffQueueOf(stack));
});
afterAll(async () => {
  await stack?.stop();
  await Promise.all([backend.stop(), hooks.stop(), telnyx.stop()]);
});

async function call(keys, ...script) {
  const caller = await browserCaller([stack.url], 'errands');
  scripts.set(caller.id, script);
  await caller.press(keys);
  return caller;
}
const requestsOf = (id) => backend.requests.filter(({ url }) => url.endsWith(id));
const typesOf = ({ events }) => events.map(({ type }) => type);

describe.concurrent('a deferred tool', () => {
  test('waits for the call to end, even by a hang-up, and is retried under one key', async () => {
    const caller = await call('1', 500, 504);
    await entry(caller.id, { status: 'waiting' });
    expect(requestsOf(caller.id)).toEqual([]);
    caller.hangUp();
    const done = await entry(caller.id, { status: 'done' });
    expect(done).toMatchObject({
      title: 'safe',
      promisedBy: 'later',
      attempts: 3,
      result: { status: 200 },
      error: null,
    });
    expect(
      done.events.filter(({ type }) => type === 'attempt_failed').map(({ message }) => message.slice(0, 14)),
    ).toEqual(['safe: HTTP 500', 'safe: HTTP 504']);
    expect(requestsOf(caller.id).map(({ key }) => key)).toEqual(Array(3).fill(done.id));
  });

  test('with an unknown effect goes to staff, who may retry it from the command line', async () => {
    const { id } = await call('29', 504);
    const failed = await entry(id, { status: 'failed' });
    expect([failed.error.kind, failed.can, requestsOf(id).length]).toEqual(['unknown', ['retry', 'resolve'], 1]);
    const run = (...args) => riff(['actions', ...args, '--data', stack.dataDir], { env: stack.env });
    const [retried, unknown] = await Promise.all([
      run('retry', failed.id, '--by', 'Ada', '--note', 'Not there.'),
      run('show', 'none'),
    ]);
    expect([retried.status, unknown.status]).toEqual([0, 1]);
    expect((await entry(id, { status: 'done' })).events).toContainEqual(
      expect.objectContaining({ type: 'retried', by: 'Ada', note: 'Not there.' }),
    );
    expect(requestsOf(id).map(({ key }) => key)).toEqual([failed.id, failed.id]);
    expect(JSON.parse((await run('--call', id, '--json')).stdout).actions).toMatchObject([
      { id: failed.id, status: 'done' },
    ]);
  });

  test('never runs if it is cancelled during the call', async () => {
    const caller = await call('1');
    const { id, workflowId } = await entry(caller.id, { status: 'waiting' });
    expect(await queue.cancel(id, ADA)).toMatchObject({ status: 'cancelled', can: [] });
    caller.hangUp();
    expect(await stack.client.workflow.result(workflowId)).toBe('cancelled');
    await finishedCall(stack, caller.id);
    await stack.client.workflow.result(`after-${caller.id}`);
    expect(requestsOf(caller.id)).toEqual([]);
  });

  test('is done if a cancel comes while it is in flight and it succeeds', async () => {
    const cancelFirst = async () => {
      await queue.cancel((await entry(caller.id, { status: 'running' })).id, ADA);
      return [200];
    };
    const caller = await call('1', cancelFirst);
    caller.hangUp();
    expect(typesOf(await entry(caller.id, { status: 'done' })).slice(-2)).toEqual(['cancelled', 'done']);
  });

  test('that waits as its flow asks can be cancelled, and not hurried', async () => {
    const { id } = await call('79');
    const waiting = await entry(id, { status: 'waiting', nextAt: expect.any(Number) });
    await expect(queue.retry(waiting.id, ADA)).rejects.toMatchObject({ status: 409 });
    expect((await queue.cancel(waiting.id, ADA)).status).toBe('cancelled');
  });
});

describe.concurrent('a flow with no caller', () => {
  test('asks staff, and a retry goes on from the step that failed', async () => {
    const { id } = await call('39', 200, 400);
    const question = await entry(id, { status: 'needs_staff', title: 'Approve?' });
    await expect(queue.answer(question.id, { ...ADA, choice: 'maybe' })).rejects.toThrow('approve, refuse');
    await queue.answer(question.id, { ...ADA, choice: 'approve', note: 'Fine.' });
    const failed = await entry(id, { status: 'failed', title: 'steps' });
    expect([failed.error.code, failed.children.map(({ status }) => status)]).toEqual(['400', ['done']]);
    const { workflowId } = await queue.retry(failed.id, ADA);
    expect((await stack.client.workflow.getHandle(workflowId).describe()).priority).toMatchObject(PRIORITY.action);
    expect((await entry(id, { status: 'done', title: 'steps' })).result.outcome).toBe('finished');
    const requests = requestsOf(id);
    expect(requests.map(({ json }) => json)).toEqual([
      { step: 'first' },
      ...Array(2).fill({ step: 'last', said: 'Fine.' }),
    ]);
    expect(new Set(requests.map(({ key }) => key)).size).toBe(2);
  });

  test('repeats a step whose effect is unknown under the same key', async () => {
    const { id } = await call('#', 504, 504);
    const action = await entry(id, { kind: 'action', status: 'done' });
    expect(requestsOf(id).map(({ key }) => key)).toEqual(Array(3).fill(`${action.id}-j1`));
  });

  test('withdraws its question when it is cancelled', async () => {
    const { id } = await call('39');
    await queue.cancel((await entry(id, { status: 'needs_staff' })).parentId, ADA);
    await entry(id, { status: 'cancelled', kind: 'question' });
    expect(
      await stack.client.workflow.result((await entry(id, { status: 'cancelled', kind: 'action' })).workflowId),
    ).toBe('cancelled');
    expect(requestsOf(id)).toHaveLength(1);
  });
});

describe.concurrent('staff are shown', () => {
  test('a question that nobody answered in time', async () => {
    const { id } = await call('89');
    const missed = await entry(id, { status: 'failed', overdue: true });
    expect((await queue.resolve(missed.id, { ...ADA, note: 'Done by hand.' })).status).toBe('resolved');
  });

  test('a result that came after the caller had gone', async () => {
    const hangUpFirst = async () => {
      caller.hangUp();
      await eventually(async () =>
        expect((await stack.client.workflow.getHandle(`call-${caller.id}`).query('record')).journal.at(-1).type).toBe(
          'hangup',
        ),
      );
      return [200, { id: 7 }];
    };
    const caller = await call('', hangUpFirst);
    await caller.press('6');
    expect(await entry(caller.id, { kind: 'result' })).toMatchObject({
      status: 'needs_staff',
      result: { id: 7 },
      details: { late: true },
    });
  });

  test("a call's result that is unknown", async () => {
    const { id } = await call('6', 502);
    expect((await entry(id, { kind: 'result' })).error).toMatchObject({ kind: 'unknown', code: '502' });
    expect(requestsOf(id)).toHaveLength(1);
  });

  test('after_call work whose template failed', async () => {
    const { id } = await call('*');
    expect((await entry(id, { kind: 'problem' })).error.message).toMatch(/flow.yaml:\d+/);
  });
});

describe.concurrent('a callback', () => {
  test('that only ever reaches voicemail goes to staff', async () => {
    telnyx.whenDialled(CALLEE, 'voicemail');
    const { id } = await call('49');
    const waiting = await entry(id, { status: 'waiting', can: ['retry', 'cancel'] });
    expect(waiting.nextAt - waiting.createdAt).toBeGreaterThan(3_600_000);
    await queue.retry(waiting.id, ADA);
    expect(await entry(id, { status: 'failed' })).toMatchObject({ attempts: 2, error: { code: 'voicemail' } });
  });

  test('is not made to a caller who then joined the do-not-call list', async () => {
    const from = '+12025550151';
    const leg = telnyx.callIn({ from });
    await leg.until(() => leg.playedMs > 0);
    leg.press('4');
    const { callId } = await eventually(async () => (await queue.list({ search: from }))[0] ?? expect.unreachable());
    // The promise is listed before the caller is told of it.
    await eventually(async () =>
      expect((await queryRecord(stack.client, `call-${callId}`)).journal.map(({ type }) => type)).toContain('result'),
    );
    leg.press('0');
    expect((await entry(callId, { status: 'failed' })).error.code).toBe('do_not_call');
    expect(telnyx.legs.filter(({ to }) => to === from)).toEqual([]);
  });
});

test('webhooks tell of the call and its action, signed, until they are taken', async () => {
  const { id } = await call('19');
  const deliveries = await eventually(() => {
    const found = hooks.requests.filter(({ json }) => json.data.call_id === id);
    expect(found).toHaveLength(4);
    return found;
  });
  expect(deliveries.map(({ json }) => json.type).sort()).toEqual([
    'action.done',
    'action.done',
    'call.ended',
    'call.ended',
  ]);
  for (const { headers, body, json } of deliveries) {
    const signed = `${json.id}.${headers['webhook-timestamp']}.${body}`;
    expect(headers).toMatchObject({
      authorization: `Basic ${btoa('riff:p@ss')}`,
      'webhook-id': json.id,
      'webhook-signature': `v1,${createHmac('sha256', SECRET).update(signed).digest('base64')}`,
    });
  }
});
