import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { freePort } from '../../adapters/ports.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { callStart } from '../../gateway/call-start.js';
import { callStartOptions } from '../../workflows/messages.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { browserCaller, eventually, finishedCall, joinCall } from '../support/calls.js';
import { spawnRiff } from '../support/riff.js';
import { startStack } from '../support/stack.js';
import { DESK, pressAtMenu, reachedMenu, startBackend } from './desk.js';

let stack;
let other;
let telnyx;
let backend;

beforeAll(async () => {
  [telnyx, backend] = await Promise.all([startTelnyx({ reconnects: true }), startBackend()]);
  const files = { 'desk/flow.yaml': DESK, 'riff.yaml': 'gateway: { max_calls: 3, drain_for: 200ms }' };
  stack = await startStack({ keysOnly: true, temporal: 'own', files, env: { ...telnyx.env, ...backend.env } });
  other = await stack.addGateway();
  telnyx.sendTo(stack.url);
});
afterAll(async () => {
  await telnyx?.stop();
  await stack?.stop();
  backend?.stop();
});

async function spawnPart(part: 'worker' | 'gateway') {
  const port = await freePort();
  const options = ['--port', String(port), '--data', stack.dataDir, '--config', join(stack.folder, 'riff.yaml')];
  const child = spawnRiff([part, ...options], { env: stack.env });
  await child.waitFor(/is ready/);
  return { ...child, url: `http://127.0.0.1:${port}` };
}

/** A trace without what a busy machine changes: times, late acknowledgements, and the hold lines of a slow Do. */
const shapeOf = ({ events }) =>
  events
    .filter(({ type }) => type !== 'warning')
    .filter(({ type, visit_id }) => !(/^(save|done)#/.test(visit_id) && /stage_started|audio_done|timeout/.test(type)))
    .map(({ type, visit_id, key, to, status }) => [type, visit_id, key, to, status]);

test('sticky-queue stall on failover: with its worker killed a call goes on, and another completes it with the same trace', async () => {
  const spawning = spawnPart('worker');
  const calm = await browserCaller([stack.url], 'desk');
  await calm.press('31139');
  const expected = await finishedCall(stack, calm.id);
  const doomed = await spawning;
  await stack.worker.stop();

  const caller = await browserCaller([stack.url], 'desk');
  await caller.press('3');
  await caller.listening();
  await doomed.stop('SIGKILL');
  await caller.press('11');
  await caller.listening();
  expect(caller.messages.filter(({ text }) => text === 'Nine.').length).toBeGreaterThanOrEqual(2);

  stack.worker = await stack.addWorker();
  await caller.press('39');
  expect(shapeOf(await finishedCall(stack, caller.id))).toEqual(shapeOf(expected));
  expect(backend.requestsOf('save', caller.id)).toHaveLength(2);
});

test('a caller whose call cannot be taken over yet is asked to hold, and then goes on', async () => {
  const received = [];
  const caller = await browserCaller([stack.url, other.url], 'desk', { onAudio: (audio) => received.push(audio) });
  await Promise.all([caller.listening(), reachedMenu(stack, caller.id, 1)]);
  await stack.worker.stop();
  try {
    caller.line.drop();
    const { audio } = await (await stack.context.speech()).clips.render({ text: PHRASES.hold }, 'PCMU', {
      version: '',
      cache: true,
    });
    await eventually(() => expect(Buffer.concat(received).includes(Buffer.from(audio))).toBe(true));
    expect(caller.line.connections).toBe(1);
  } finally {
    stack.worker = await stack.addWorker();
  }
  await caller.press('9');
  expect((await finishedCall(stack, caller.id)).path).toEqual(['greeting', 'menu', 'bye']);
});

test('with Temporal frozen, live calls and new ones go on, and are recorded whole afterwards', async () => {
  const early = await browserCaller([stack.url], 'desk');
  await early.press('3');
  await early.listening();
  stack.temporal.freeze();
  const late = await browserCaller([stack.url], 'desk');
  try {
    await Promise.all([early.press('19'), late.press('19')]);
    expect(await Promise.all([early.ended(), late.ended()])).toEqual(['completed', 'completed']);
  } finally {
    stack.temporal.thaw();
  }
  expect((await finishedCall(stack, early.id)).path.slice(2)).toEqual(['save', 'done', 'menu', 'hours', 'menu', 'bye']);
  expect((await finishedCall(stack, late.id)).path).toEqual(['greeting', 'menu', 'hours', 'menu', 'bye']);
});

test('a call that another gateway begins again while Temporal is away is put back where its record stands', async () => {
  const caller = await browserCaller([stack.url, other.url], 'desk');
  await caller.press('2');
  await eventually(async () =>
    expect(JSON.stringify(await stack.gateway.control.record(caller.id))).toContain('"text":"Pin."'),
  );
  stack.temporal.freeze();
  try {
    caller.line.drop();
    await caller.line.until(() => caller.line.connections === 2 && caller.line.status?.state === 'menu');
  } finally {
    stack.temporal.thaw();
  }
  await caller.line.until(() => caller.line.status?.state === 'secret');
  await caller.press('73919');
  expect((await finishedCall(stack, caller.id)).path).toEqual([
    'greeting',
    'menu',
    'secret',
    'save',
    'done',
    'menu',
    'bye',
  ]);
});

test('phone and browser calls move off a draining gateway, and then off a killed one', async () => {
  const [first, second] = await Promise.all([stack.addGateway(), spawnPart('gateway')]);
  telnyx.sendTo(first.url);
  const gateways = [first.url];
  const moveTo = (url: string) => {
    gateways[0] = url;
    telnyx.sendTo(url);
  };
  const leg = telnyx.callIn();
  const phoneId = inboundCallId(leg.id);
  const browser = await browserCaller(gateways, 'desk');
  await Promise.all([browser.press('1').then(browser.listening), pressAtMenu(stack, leg, phoneId, 1, '1')]);
  await reachedMenu(stack, phoneId, 2);

  moveTo(second.url);
  const drained = first.gateway.drain();
  expect((await fetch(`${first.url}/readyz`)).status).toBe(503);
  await expect(browserCaller([first.url], 'desk')).rejects.toThrow('shutting down');
  await drained;
  await browser.line.until(() => browser.line.connections === 2);
  await Promise.all([browser.press('3').then(browser.listening), pressAtMenu(stack, leg, phoneId, 3, '3')]);
  await Promise.all([reachedMenu(stack, phoneId, 4), reachedMenu(stack, browser.id, 4)]);

  moveTo(stack.url);
  await second.stop('SIGKILL');
  await browser.line.until(() => browser.line.connections === 3);
  await Promise.all([browser.press('9'), pressAtMenu(stack, leg, phoneId, 5, '9')]);
  for (const id of [phoneId, browser.id]) {
    const { path, eventsOf } = await finishedCall(stack, id);
    expect(path).toEqual(['greeting', 'menu', 'hours', 'menu', 'save', 'done', 'menu', 'bye']);
    expect(eventsOf('line_attached')).toHaveLength(3);
    expect(backend.requestsOf('save', id)).toHaveLength(1);
  }
  expect(leg.ending.by).toBe('riff');
  await first.stop();
});

test.concurrent('the newest socket holds the call, and the gateway of an older one is fenced', async () => {
  const older = await browserCaller([stack.url], 'desk');
  await reachedMenu(stack, older.id, 1);
  const newer = joinCall([other.url], older.socket);
  expect(await older.ended()).toBe('moved');
  await newer.press('9');
  expect((await finishedCall(stack, older.id)).path).toEqual(['greeting', 'menu', 'bye']);
});

test.concurrent('past capacity new calls are refused cleanly, and live ones go on', async () => {
  const small = await stack.addGateway();
  telnyx.sendTo(small.url);
  const callers = await Promise.all([1, 2, 3].map(() => browserCaller([small.url], 'desk')));
  await Promise.all(callers.map(({ listening }) => listening()));
  await expect(browserCaller([small.url], 'desk')).rejects.toThrow('All lines are busy');
  const leg = telnyx.callIn();
  await leg.ended();
  expect(leg.ending.cause).toBe('user_busy');
  await Promise.all(callers.map(({ press }) => press('9')));
  expect(await Promise.all(callers.map(({ ended }) => ended()))).toEqual(['completed', 'completed', 'completed']);
  await eventually(async () => expect((await fetch(`${small.url}/readyz`)).status).toBe(200));
  telnyx.sendTo(stack.url);
  await small.stop();
});

test.concurrent('a recording store that refuses every write does not hurt a call', async () => {
  const gateway = await stack.addGateway();
  (await gateway.context.blobs()).put = () => Promise.reject(new Error('ENOSPC: no space left on device'));
  const caller = await browserCaller([gateway.url], 'desk', { microphone: true });
  await caller.press('39');
  expect((await finishedCall(stack, caller.id)).path).toEqual(['greeting', 'menu', 'save', 'done', 'menu', 'bye']);
  await gateway.stop();
});

test('when a gateway falls silent the watchdog asks for a stream, then hangs up, and post-flow still runs', async () => {
  telnyx.network.passes = () => false;
  const leg = telnyx.callIn();
  leg.state = 'up';
  telnyx.failNext('streaming_start', { status: 422, code: '90046' });
  const id = inboundCallId(leg.id);
  const facts = { id, from: leg.from, to: leg.to, direction: 'inbound', transport: 'telnyx' };
  const start = await callStart(
    { catalog: await stack.context.catalog(), config: stack.context.config },
    'desk',
    facts,
  );
  const options = callStartOptions({ start, leg: leg.id, attached: true, watchdogMs: 100 });
  await stack.client.workflow.start('call', { ...options, taskQueue: (await stack.context.temporal()).queues.live });

  const { outcome, eventsOf } = await finishedCall(stack, id);
  telnyx.network.passes = () => true;
  expect([outcome, eventsOf('gap').length, leg.ending.by]).toEqual(['lost', 1, 'riff']);
  expect(telnyx.requests.filter((request) => request.leg === leg.id).map(({ name }) => name)).toEqual([
    'streaming_start',
    'hangup',
  ]);
  await eventually(() => expect(backend.requestsOf('closing', id)).toMatchObject([{ outcome: 'lost' }]));
});
