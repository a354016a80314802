import { rejects } from 'node:assert';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { afterAll, beforeAll, describe, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { browserPhoneStore } from '../../adapters/database/browser-phone.js';
import { callStore } from '../../adapters/database/calls.js';
import { queryRecord, readRun } from '../../adapters/temporal/call-runs.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { SEARCH_ATTRIBUTES } from '../../workflows/messages.js';
import { startBackend as startBank } from '../support/backend.js';
import { browserCaller, eventually, finishedCall, joinCall } from '../support/calls.js';
import { riff } from '../support/riff.js';
import { READ_TOKEN, startStack } from '../support/stack.js';
import { callContract } from './contract.js';
import { DESK, NUMBERS, startBackend } from './desk.js';

const PAGE = 'https://www.example.com';
const PROJECT = `
public: { flows: { desk: [${PAGE}] }, calls_per_minute: 8 }
recording: { except: [unrecorded] }
`;

const ACCOUNT = `
riff: 1
name: account
start: menu
tools:
  balance: { http: { method: GET, url: "{{ env.BANK_URL }}/balance" } }
  pay: { http: { method: POST, url: "{{ env.BANK_URL }}/pay" } }
interrupts: { back: { key: "*", to: menu } }
defaults: { no_input_after: 2m }
states:
  menu: { choose: Menu., options: { balance: { key: 1, to: look_up }, pay: { key: 2, to: pay } } }
  look_up: { do: balance, deadline: 60s, next: tell }
  tell: { say: "Owed {{ results.look_up.owed }}.", next: menu }
  pay: { do: pay, deadline: 60s, next: look_up }
`;

// These tests spend their time listening to prompts, so many can run at once.
vi.setConfig({ maxConcurrency: 6 });

let stack;
let backend;
let bank;
const call = (flow = 'desk', options = {}) => browserCaller([stack.url], flow, options);

beforeAll(async () => {
  [backend, bank] = await Promise.all([startBackend(), startBank()]);
  const files = { 'desk/flow.yaml': DESK, 'unrecorded/flow.yaml': DESK.replace('name: desk', 'name: unrecorded') };
  stack = await startStack({
    files: { ...files, 'account/flow.yaml': ACCOUNT, 'riff.yaml': PROJECT },
    env: { ...backend.env, BANK_URL: bank.url },
  });
});
afterAll(async () => {
  await stack?.stop();
  backend?.stop();
  await bank?.stop();
});

describe.concurrent('a browser call', () => {
  test('that asks again hears a fresh balance, and pays once', async ({ expect }) => {
    let owed = 100;
    const held = [];
    bank.answer = async ({ url }) => {
      if (url === '/pay') owed -= 30;
      const reply = [200, { owed }];
      if (bank.requests.length <= 2) await new Promise((release) => held.push(release));
      return reply;
    };
    const caller = await call('account');
    for (const [count, key] of [...'12'].entries()) {
      await caller.press(key);
      await eventually(() => expect(held).toHaveLength(count + 1));
      caller.line.press('*');
      await caller.line.until(() => caller.line.status?.state === 'menu');
    }
    await caller.listening();
    for (const release of held) release();
    await eventually(async () => {
      const { journal } = await queryRecord(stack.client, `call-${caller.id}`);
      expect(journal.filter(({ type }) => type === 'result')).toHaveLength(2);
    });
    await caller.press('2');
    await caller.listening();
    caller.hangUp();
    const { spoken } = await finishedCall(stack, caller.id);
    expect(spoken.filter((text) => /^Owed|earlier/.test(text)).slice(-2)).toEqual([PHRASES.earlierResult, 'Owed 70.']);
    expect(bank.requests.map(({ url }) => url)).toEqual(['/balance', '/pay', '/balance']);
  });

  test('is one completed workflow that an operator can find and read', async ({ expect }) => {
    const caller = await call();
    await caller.press('3');
    await caller.listening();
    const handle = stack.client.workflow.getHandle(`call-${caller.id}`);
    await eventually(async () => {
      const { currentDetails } = await handle.query('__temporal_workflow_metadata');
      expect(currentDetails).toContain('`menu#2`, waiting for the caller');
    });
    await caller.press('9');
    expect(await caller.ended()).toBe('completed');

    const { path, spoken } = await finishedCall(stack, caller.id);
    expect(path).toEqual(['greeting', 'menu', 'save', 'done', 'menu', 'bye']);
    // A busy machine adds the hold line.
    expect(spoken.filter((text) => !text.includes(' '))).toEqual(['Hi.', 'Menu.', 'Done.', 'Menu.', 'Bye.']);
    expect(backend.requestsOf('save', caller.id)).toHaveLength(1);
    const { type, typedSearchAttributes } = await handle.describe();
    expect([type, typedSearchAttributes.get(SEARCH_ATTRIBUTES.state)]).toEqual(['call', 'bye']);
    await eventually(async () => {
      const found = [];
      const query = "RiffFlow = 'desk' AND RiffOutcome = 'completed' AND ExecutionStatus = 'Completed'";
      for await (const { workflowId } of stack.client.workflow.list({ query })) found.push(workflowId);
      expect(found).toContain(`call-${caller.id}`);
    });
  });

  test('riff call speaks its steps through recognition, and prints the result', async ({ expect }) => {
    const steps = ['say:hours', 'press:9'];
    const { status, stdout, stderr } = await riff(['call', 'desk', ...steps, '--json', '--data', stack.dataDir], stack);
    expect(status, stderr).toBe(0);
    const printed = JSON.parse(stdout);
    expect(printed).toMatchObject({ path: ['greeting', 'menu', 'hours', 'menu', 'bye'], outcome: 'completed' });
    expect((await finishedCall(stack, printed.id)).eventsOf('transcription')).toMatchObject([{ source: 'offline' }]);
  });

  test('completion races with queued input: the last keys and the hang-up are all recorded', async ({ expect }) => {
    const caller = await call();
    await caller.press('2');
    await caller.listening();
    for (const key of '7391') caller.line.press(key);
    caller.hangUp();
    const { slots, eventsOf, handle } = await finishedCall(stack, caller.id);
    expect(slots.pin).toBe('••••');
    expect(eventsOf('tool_result')).toMatchObject([{ status: 'ok' }]);
    expect(backend.requestsOf('save', caller.id)).toMatchObject([{ pin: '7391' }]);
    await handle.result();
    const history = historyToJSON((await readRun(stack.client, handle.workflowId)).history);
    const payloads = [...history.matchAll(/"data": *"([^"]+)"/g)].map(([, data]) => Buffer.from(data, 'base64')).join();
    expect(payloads).toContain('"key":"2"');
    expect(payloads).not.toMatch(/"7391"|"type":"dtmf"[^}]*"key":"[7391]"|"key":"[7391]","began"/);
  });

  test('cannot be begun again once it has ended', async ({ expect }) => {
    const caller = await call();
    await caller.press('9');
    await finishedCall(stack, caller.id);
    const again = joinCall([stack.url], caller.socket);
    await again.ended();
    expect(again.messages.map(({ type }) => type)).toEqual(['error', 'end']);
  });

  test('takes on_failure at a transfer', async ({ expect }) => {
    const caller = await call();
    await caller.press('69');
    expect((await finishedCall(stack, caller.id)).path).toEqual(['greeting', 'menu', 'cold', 'sorry', 'menu', 'bye']);
  });

  test('is recorded, unless riff.yaml turns that off for its flow', async ({ expect }) => {
    const hasAudio = async (flow) => {
      const caller = await call(flow, { microphone: true });
      await caller.press('9');
      await finishedCall(stack, caller.id);
      const folder = join(stack.dataDir, 'calls', caller.id);
      await eventually(() => readFileSync(join(folder, 'manifest.json')));
      return existsSync(join(folder, 'audio_replay.wav'));
    };
    expect(await Promise.all([hasAudio('desk'), hasAudio('unrecorded')])).toEqual([true, false]);
  });
});

describe.concurrent('bad input', () => {
  test('a malformed message is refused, and the call goes on', async ({ expect }) => {
    const caller = await call();
    await caller.listening();
    for (const junk of ['{', 'null', '{"type":"key","key":"99"}', new Uint8Array(1)]) caller.line.sendRaw(junk);
    await caller.press('9');
    expect(await caller.ended()).toBe('completed');
    expect(caller.messages.filter(({ type }) => type === 'error').length).toBeGreaterThanOrEqual(3);
  });

  test('a message past the size limit costs the socket, not the call', async ({ expect }) => {
    const caller = await call();
    await caller.listening();
    caller.line.sendRaw('x'.repeat(200_000));
    await caller.line.until(() => caller.line.connections === 2);
    await caller.press('9');
    expect(await caller.ended()).toBe('completed');
  });

  test('a template that fails ends its call with an apology', async ({ expect }) => {
    const caller = await call();
    await caller.press('4');
    const { outcome, spoken } = await finishedCall(stack, caller.id);
    expect(outcome).toBe('error');
    expect(spoken.join(' ')).toMatch(/sorry/i);
  });

  test('a socket with a changed ticket, or on the other transport, is not opened', async ({ expect }) => {
    const { socket } = await stack.gateway.browserCall({ flow: 'desk' });
    for (const path of [
      `${socket.slice(0, -8)}AAAAAAAA`,
      '/phone/socket/',
      socket.replace('phone/socket', 'telnyx/stream'),
    ]) {
      const [error] = await once(new WebSocket(stack.url.replace('http', 'ws') + path), 'error');
      expect(error.message).toContain('401');
    }
  });
});

describe.concurrent('an operator', () => {
  test('redirects a live call, reads its record, and ends it', async ({ expect }) => {
    const { control } = stack.gateway;
    const caller = await call();
    /** As an operator would, it tries again when a busy machine is too slow to answer. */
    const command = (order) =>
      eventually(() =>
        control.command(caller.id, order).catch((error) => (error.status === 503 ? Promise.reject(error) : error)),
      );
    await caller.listening();
    await eventually(async () => expect((await control.record(caller.id)).journal.length).toBeGreaterThan(1));
    expect((await command({ action: 'redirect', to: 'nowhere' })).message).toContain('no state "nowhere"');
    await command({ action: 'redirect', to: 'secret' });
    await caller.line.until(() => caller.line.status?.state === 'secret');
    await command({ action: 'end' });
    expect((await finishedCall(stack, caller.id)).outcome).toBe('ended_by_operator');
    expect((await command({ action: 'end' })).status).toBe(409);
  });

  test('who cancels the workflow ends the call politely, and its post-flow still runs', async ({ expect }) => {
    const caller = await call();
    await caller.listening();
    const handle = stack.client.workflow.getHandle(`call-${caller.id}`);
    await eventually(() => handle.signal('command', 'not a command'));
    await handle.cancel();
    expect(await caller.ended()).toBe('ended_by_operator');
    await eventually(() => expect(backend.requestsOf('closing', caller.id)).toHaveLength(1));
  });

  test('who terminates the workflow leaves nobody on the line', async ({ expect }) => {
    const caller = await call();
    await caller.listening();
    await eventually(() => stack.client.workflow.getHandle(`call-${caller.id}`).terminate());
    expect(await caller.ended()).toBe('lost');
  });

  test('who terminates a scripted call sees it reported as terminated, and no outage', async ({ expect }) => {
    const number = '+12025550177';
    const args = ['call', 'desk', 'press@60s:1', '--from', number, '--json', '--data', stack.dataDir];
    const calling = riff(args, stack);
    const calls = callStore(await stack.context.database());
    await eventually(async () => {
      const handle = stack.client.workflow.getHandle(`call-${(await calls.list({ number })).calls[0].id}`);
      // So that the gateway's poll is open at the time.
      expect(
        (await handle.fetchHistory()).events.some((event) => event.workflowExecutionUpdateAcceptedEventAttributes),
      ).toBe(true);
      await handle.terminate();
    });
    expect(JSON.parse((await calling).stdout).outcome).toBe('terminated');
    expect(await (await fetch(`${stack.url}/metrics`)).text()).not.toMatch(/^riff_temporal_failures_total.*poll/m);
  });
});

const browserPhone = async () => browserPhoneStore(await stack.context.database());

/** With no carrier, an outbound call rings in the browser phone. */
async function ring() {
  const { id } = await stack.gateway.control.dial({ flow: 'desk', to: '+1 202 555 0142' });
  await eventually(async () => {
    const ringing = await (await browserPhone()).ringing(Date.now());
    if (!ringing.some((one) => one.id === id)) throw new Error('Not yet.');
  });
  return id;
}

const partyOn = ({ line, hangUp }, id: string) => ({
  id,
  hangUp,
  press: (key) => line.press(key),
  speak: (samples) => line.speak(samples),
  greeted: () => line.until(() => line.status),
  isOver: () => line.outcome !== undefined,
  dropSocket: () => line.drop(),
});

callContract('browser', () => ({
  stack,
  backend,
  async callIn({ speaks = false }) {
    const caller = await call('desk', { microphone: speaks });
    return partyOn(caller, caller.id);
  },
  async pickUp() {
    const id = await ring();
    const { socket } = await stack.gateway.answer(id);
    await rejects(stack.gateway.answer(id), /not ringing/);
    return partyOn(joinCall([stack.url], socket), id);
  },
  async decline() {
    const id = await ring();
    await stack.gateway.control.decline(id);
    return id;
  },
  texts: async () => (await browserPhone()).texts(10),
}));

test('a page with no token may call only the listed flows, from the listed origins, and not too often', async ({
  expect,
}) => {
  const ask = (body, headers) =>
    fetch(`${stack.url}/phone/calls`, { method: 'POST', headers, body: JSON.stringify(body) });
  const allowed = await ask({ flow: 'desk', from: NUMBERS.staff }, { origin: PAGE });
  expect([allowed.status, allowed.headers.get('access-control-allow-origin')]).toEqual([201, PAGE]);
  const { id, socket } = await allowed.json();
  await joinCall([stack.url], socket).press('9');
  expect((await finishedCall(stack, id)).record.start.call.from).toBeNull();

  const refusals = [
    [{ flow: 'unrecorded' }, { origin: PAGE }, 403],
    [{ flow: 'desk@abc' }, { origin: PAGE }, 403],
    [{ flow: 'desk' }, { origin: 'https://other.example.com' }, 403],
    [{ flow: 'desk' }, { authorization: `Bearer ${READ_TOKEN}` }, 403],
    [{ flow: 'x'.repeat(5000) }, { origin: PAGE }, 413],
    [[], { origin: PAGE }, 400],
    [{ flow: 'desk' }, {}, 403],
    [{ flow: 'desk' }, { origin: PAGE }, 429],
  ];
  for (const [body, headers, status] of refusals) expect((await ask(body, headers)).status).toBe(status);
  expect((await stack.api('/phone/calls', { flow: 'unrecorded' })).status).toBe(201);
});

test('metrics count calls by flow and outcome', async ({ expect }) => {
  const caller = await call('unrecorded');
  await caller.press('9');
  await caller.ended();
  const metrics = await (await fetch(`${stack.url}/metrics`)).text();
  expect(metrics).toMatch(/^riff_calls_ended_total\{flow="unrecorded",outcome="completed"\} [1-9]/m);
  expect((await fetch(`${stack.url}/readyz`)).status).toBe(200);
});
