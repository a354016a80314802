import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readRun } from '../../adapters/temporal/call-runs.js';
import { MAX_INPUTS } from '../../engine/call/limits.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { GatewayHalf } from '../../engine/protocol/gateway-half.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { replayHistory } from '../../postflow/replay/replay-history.js';
import { inputsSignal } from '../../workflows/messages.js';
import { startBackend } from '../support/backend.js';
import { bareCall } from '../support/bare-gateway.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { riff, spawnRiff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

const KEY = 'a-payload-key-of-at-least-thirty-two-characters';
const flow = (name: string) => `
riff: 1
name: ${name}
start: menu
tools:
  balance: { http: { method: POST, url: "{{ env.BACKEND_URL }}/balance" } }
  pay: { http: { method: POST, url: "{{ env.BACKEND_URL }}/pay" } }
  list: { http: { method: POST, url: "{{ env.BACKEND_URL }}/list" } }
  note: { http: { method: POST, url: "{{ env.BACKEND_URL }}/note" } }
defaults: { no_input_after: 2m }
after_call:
  - { do: note, with: { call: "{{ call.id }}", outcome: "{{ outcome }}" } }
states:
  menu:
    choose: Menu.
    options:
      hours: { key: 1, to: hours }
      pay: { key: 2, to: pay }
      balance: { key: 3, to: balance }
      list: { key: 4, to: list }
      later: { key: 5, to: later }
      goodbye: { key: 9, to: bye }
  hours: { say: Nine., next: menu }
  pay: { do: pay, with: { call: "{{ call.id }}", n: "{{ visits.pay }}" }, deadline: 60s, next: paid }
  paid: { say: "Your request number is {{ results.pay.id }}.", next: menu }
  balance: { do: balance, with: { call: "{{ call.id }}" }, deadline: 60s, next: menu }
  list: { do: list, with: { page: "{{ visits.list }}" }, deadline: 60s, next: menu }
  later: { do: note, defer: true, with: { call: "{{ call.id }}", rows: "{{ results.list }}" }, next: menu }
  bye: { end: completed, say: "Goodbye, and thank you very much for calling us today. We hope to hear from you again." }
`;
const page = (number: number) => ({ rows: `row-of-page-${number} `.repeat(20_000).slice(0, 250_000) });

let stack;
let backend;
/** By call: what the backend waits for before it answers. */
const slowAnswers = new Map();

beforeAll(async () => {
  backend = await startBackend(async ({ url, json }) => {
    await slowAnswers.get(json.call);
    return [200, url === '/list' ? page(json.page) : { id: 7 }];
  });
  const files = { 'bank/flow.yaml': flow('bank'), 'stray/flow.yaml': flow('stray'), 'riff.yaml': 'recording: false' };
  stack = await startStack({ keysOnly: true, files, env: { BACKEND_URL: backend.url, RIFF_PAYLOAD_KEY: KEY } });
});
afterAll(async () => {
  await stack?.stop();
  await backend?.stop();
});

const requests = (tool: string, id: string) =>
  backend.requests.filter(({ url, json }) => url === `/${tool}` && json.call === id).map(({ json }) => json);
const handleOf = (id: string) => stack.client.workflow.getHandle(`call-${id}`);
const fileOf = (id: string, name: string) => join(stack.dataDir, 'calls', id, name);
const inStack = () => ['--data', stack.dataDir, '--config', join(stack.folder, 'riff.yaml')];

async function post(id: string, route: string, body = {}) {
  const response = await stack.api(`/api/calls/${id}/${route}`, body);
  const { error, ...reply } = await response.json();
  return { status: response.status, ...reply, ...error };
}

async function archived(id: string) {
  const archive = openArchive({ blobs: await stack.context.blobs(), database: await stack.context.database() });
  return eventually(async () => (await archive.read(id)) ?? Promise.reject(new Error('Not archived yet.')));
}

async function connected(name: string) {
  const caller = await browserCaller([stack.url], name);
  await caller.listening();
  await eventually(() => handleOf(caller.id).query('record'));
  return caller;
}

describe.concurrent('a call', () => {
  test('whose gateway waits for one job while the workflow would start another starts neither, and goes to staff', async ({
    expect,
  }) => {
    const begin = GatewayHalf.begin;
    vi.spyOn(GatewayHalf, 'begin').mockImplementation((start, options) => {
      const own = structuredClone(start);
      if (own.plan.name === 'stray') own.plan.states.menu.options[1].to = 'balance';
      return begin(own, options);
    });
    const caller = await connected('stray');
    await caller.press('52');
    expect(await caller.ended()).toBe('error');
    const { path, spoken, eventsOf } = await finishedCall(stack, caller.id);
    expect(path).toEqual(['menu', 'later', 'menu']);
    expect(spoken.join(' ')).toContain(PHRASES.trouble);
    expect(eventsOf('error')[0].message).toContain("disagreed about the call's state and jobs");
    // What was promised before they parted is still done.
    await eventually(() => expect(requests('note', caller.id)).toHaveLength(2));
    expect([...requests('pay', caller.id), ...requests('balance', caller.id)]).toEqual([]);
    await eventually(async () => {
      const { actions } = await (await stack.api(`/api/actions?callId=${caller.id}`)).json();
      expect(actions.find(({ kind }) => kind === 'problem')).toMatchObject({ status: 'needs_staff' });
    });
  });

  test('with nine results of 250 KB stores each once, encrypted, and is archived whole', async ({ expect }) => {
    const call = await bareCall(stack.context, 'bank');
    await call.press('4444444445');
    const { journal } = await handleOf(call.id).query('record', { from: 3 });
    expect(journal.map(({ seq, result }) => [seq, result?.value])).toEqual([[4, page(1)]]);
    await call.hangUp();
    const { events } = await archived(call.id);
    const results = events.filter(({ type, tool }) => type === 'tool_result' && tool === 'list');
    expect(results.map(({ value }) => value)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9].map(page));
    await eventually(() => expect(requests('note', call.id).find(({ rows }) => rows).rows).toEqual(page(9)));

    expect((await handleOf(call.id).describe()).historySize).toBeLessThan(250_000);
    const values = await (await stack.context.blobs()).list(`calls/${call.id}/values`);
    expect(values).toHaveLength(9);
    expect(readFileSync(join(stack.dataDir, values[0].key), 'latin1')).not.toContain('row-of-page');
    const replayed = await replayHistory(readFileSync(fileOf(call.id, 'history.json'), 'utf8'), { payloadKeys: [KEY] });
    expect(replayed.events).toEqual(events);
  });

  test('gives an action only the part of the plan that it uses', async ({ expect }) => {
    const call = await bareCall(stack.context, 'bank');
    await call.press('5');
    const { events } = await stack.client.workflow.getHandle(`action-${call.id}-j3`).fetchHistory();
    const [codec] = stack.client.options.loadedDataConverter.payloadCodecs.toReversed();
    const [{ data }] = await codec.decode(events[0].workflowExecutionStartedEventAttributes.input.payloads);
    const { plan } = JSON.parse(Buffer.from(data).toString()).origin;
    expect([plan.states, Object.keys(plan.tools)]).toEqual([{}, ['note']]);
    await call.hangUp();
  });
});

describe.concurrent("an operator's command", () => {
  test('is answered with what it did, or why it did nothing', async ({ expect }) => {
    const caller = await connected('bank');
    const { id } = caller;
    expect(await post(id, 'redirect', { to: 'nowhere' })).toMatchObject({ status: 400, code: 'unknown_state' });
    expect(await post(id, 'events', { name: 'paid' })).toMatchObject({ status: 400, code: 'unknown_event' });
    expect(await post(id, 'redirect', { to: 'paid' })).toEqual({
      status: 409,
      code: 'missing_value',
      message: 'The state "paid" reads results.pay, and this call has no such value.',
    });
    expect(await post(id, 'redirect', { to: 'bye' })).toEqual({ status: 202, id, state: 'bye', outcome: 'completed' });
    expect(await post(id, 'redirect', { to: 'menu' })).toMatchObject({ status: 409, code: 'call_over' });
    caller.hangUp();
    expect((await finishedCall(stack, id)).eventsOf('operator_command')).toMatchObject([{ to: 'bye' }]);
    expect(await post(id, 'end')).toMatchObject({ status: 409, code: 'call_over' });
    expect(await post('nobody', 'end')).toMatchObject({ status: 404, code: 'unknown_call' });
  });

  test('can be an Update or a signal from the Temporal UI, or come from the command line', async ({ expect }) => {
    const caller = await connected('bank');
    const handle = handleOf(caller.id);
    const update = (command) => handle.executeUpdate('command', { args: [command] }).catch(({ cause }) => cause.type);
    expect(await update('end')).toBe('bad_command');
    expect(await update({ action: 'redirect', to: 'hours' })).toEqual({ state: 'hours', outcome: null });
    await handle.signal('command', { action: 'redirect', to: 'paid' });
    const refused = await riff(['control', caller.id, 'redirect', 'paid', '--json', ...inStack()], { env: stack.env });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('reads results.pay') });
    expect(JSON.parse(refused.stdout).code).toBe('missing_value');
    await handle.signal('command', { action: 'end' });
    const { outcome, eventsOf } = await finishedCall(stack, caller.id);
    expect(outcome).toBe('ended_by_operator');
    expect(eventsOf('warning').map(({ code }) => code)).toContain('redirect_refused');
  });

  test('cannot redirect a call that is ringing, but can end it', async ({ expect }) => {
    const { id } = await (await stack.api('/api/calls', { flow: 'bank', to: '+12025550142' })).json();
    expect(await post(id, 'redirect', { to: 'hours' })).toMatchObject({ status: 409, code: 'not_connected' });
    expect(await post(id, 'end')).toMatchObject({ status: 202, outcome: 'ended_by_operator' });
    expect((await finishedCall(stack, id)).path).toEqual([]);
  });

  test('is refused if the gateway had run ahead into the goodbye', async ({ expect }) => {
    const call = await bareCall(stack.context, 'bank');
    await call.press('9');
    const answer = post(call.id, 'redirect', { to: 'hours' });
    const unsent = call.half.pending;
    await eventually(() => expect(call.half.pending).toBe(unsent + 1));
    await call.flush();
    expect(await answer).toMatchObject({ status: 409, message: 'That call is already saying goodbye.' });
    await call.hangUp();
  });

  test('takes effect though the gateway has died', async ({ expect }) => {
    const call = await bareCall(stack.context, 'bank');
    call.die();
    const reply = await handleOf(call.id).executeUpdate('command', { args: [{ action: 'end' }] });
    expect(reply.outcome).toBe('ended_by_operator');
  });
});

test('a call that is never without a running tool still goes on in new runs, and the tool runs once', async () => {
  const call = await bareCall(stack.context, 'bank', { eventsPerRun: 5 });
  const runs = async () =>
    (await readRun(stack.client, `call-${call.id}`)).history.events.filter(
      (event) => event.workflowExecutionStartedEventAttributes,
    ).length;
  let answer;
  slowAnswers.set(
    call.id,
    new Promise((resolve) => {
      answer = resolve;
    }),
  );
  const waiting = call.press('2');
  await eventually(() => expect(requests('pay', call.id)).toHaveLength(1));
  const before = await runs();
  const heartbeat = { epoch: 1, connectedAt: 0, entries: [], startedAt: call.half.start.startedAt };
  await eventually(async () => {
    await handleOf(call.id).signal(inputsSignal, heartbeat);
    expect(await runs()).toBeGreaterThan(before);
  });
  answer();
  await waiting;
  expect(call.half.state.results.pay).toEqual({ id: 7 });
  expect(requests('pay', call.id)).toHaveLength(1);
  await call.hangUp();
  expect((await archived(call.id)).events.filter(({ type }) => type === 'tool_result')).toMatchObject([
    { status: 'ok' },
  ]);
});

test('a call of the most inputs allowed goes through several runs and a killed worker, and leaves one whole trace', async () => {
  const doomed = spawnRiff(['worker', '--only', 'live', ...inStack()], { env: stack.env });
  await Promise.all([doomed.waitFor(/is ready/), stack.worker.stop()]);
  const call = await bareCall(stack.context, 'bank', { eventsPerRun: 30 });
  await call.press('45');
  while (call.half.state.seq < MAX_INPUTS - 400) await call.press(`${'1'.repeat(120)}2`);
  await doomed.stop('SIGKILL');
  await stack.addWorker();
  await call.press('2');
  while (call.half.state.outcome === null) await call.press('1');
  await call.hangUp();

  const { manifest, events, record } = await archived(call.id);
  expect(manifest.outcome).toBe('limit_reached');
  expect(record.journal.map(({ seq }) => seq)).toEqual(Array.from({ length: call.half.state.seq }, (_, at) => at + 1));
  expect(events.filter(({ type }) => type === 'gap' || type === 'error')).toEqual([]);
  expect(requests('pay', call.id).map(({ n }) => n)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  // The promise of the first run is released by the last.
  await eventually(() => expect(requests('note', call.id)).toHaveLength(2));

  const { history } = await readRun(stack.client, `call-${call.id}`);
  expect(history.events.filter((event) => event.workflowExecutionStartedEventAttributes).length).toBeGreaterThan(5);
  const saved = readFileSync(fileOf(call.id, 'history.json'), 'utf8');
  expect((await replayHistory(saved, { payloadKeys: [KEY] })).events).toEqual(events);
  const { events: all } = JSON.parse(saved);
  const lastRun = all.slice(all.findLastIndex((event) => event.workflowExecutionStartedEventAttributes));
  await expect(replayHistory({ ...JSON.parse(saved), events: lastRun }, { payloadKeys: [KEY] })).rejects.toThrow(
    `only a later run of call ${call.id}`,
  );
  const { version } = await stack.context.temporal();
  const { typedSearchAttributes, raw } = await handleOf(call.id).describe();
  expect(typedSearchAttributes.getAll().map(({ key }) => key.name)).toContain('RiffVersion');
  expect(raw.workflowExecutionInfo.versioningInfo.versioningOverride.pinned.version.buildId).toBe(version.buildId);
});
