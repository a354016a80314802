import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { abandonedCalls } from '../../adapters/temporal/abandoned-calls.js';
import { buildOf, currentBuild } from '../../adapters/temporal/builds.js';
import { readRun } from '../../adapters/temporal/call-runs.js';
import { callStartOptions, claimUpdate } from '../../workflows/messages.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { startStack } from '../support/stack.js';
import { story } from '../support/story.js';

const FLOW = `
riff: 1
name: desk
start: menu
defaults: { no_input_after: 5m }
tools:
  save: { http: { method: POST, url: "{{ env.BACKEND }}/save" } }
states:
  menu:
    choose: Menu.
    options:
      save: { key: 1, to: save }
      bye: { key: 9, to: bye }
  save: { do: save, with: { call: "{{ call.id }}" }, deadline: 60s, next: saved, on_failure: bye }
  saved: { say: Saved., next: menu }
  bye: { end: completed }
`;

/** Longer than a hand-over waits for its last signal. */
const SLOW_TEMPORAL_MS = 2500;

// One story, in order: a gateway is replaced by its own build, then by the next, and that is rolled back.
const inOrder = story();
let [telnyx, backend, stack, queues, own, second, next, nextWorker] = [];

beforeAll(async () => {
  [telnyx, backend] = await Promise.all([startTelnyx(), startBackend()]);
  const files = { 'flow.yaml': FLOW, 'riff.yaml': 'gateway: { drain_for: 0s }\nbackup_transcript: false' };
  stack = await startStack({ files, env: { ...telnyx.env, BACKEND: backend.url }, keysOnly: true, temporal: 'own' });
  const temporal = await stack.context.temporal();
  [queues, own] = [temporal.queues, temporal.version.buildId];
});

afterAll(async () => {
  await telnyx?.stop();
  await Promise.all([stack?.stop(), backend?.stop()]);
});

const handleOf = (id: string) => stack.client.workflow.getHandle(`call-${id}`);
const buildOfCall = (id: string) => eventually(async () => buildOf(await handleOf(id).describe(), queues));
const readiness = async ({ url }) => (await (await fetch(`${url}/readyz`)).json()).status;
const saves = (id: string) => backend.requests.filter(({ json }) => json.call === id).length;
const untilCurrent = (build: string) =>
  eventually(async () => expect(await currentBuild(stack.client, queues)).toBe(build));

inOrder('a drain moves a call only once it is recorded, and asks the carrier for the new stream itself', async () => {
  second = await stack.addGateway();
  telnyx.sendTo(stack.url);
  const leg = telnyx.callIn({ reconnects: false });
  const caller = await browserCaller([stack.url, second.url], 'desk');
  const confirmations = () => caller.messages.filter(({ text }) => text === 'Saved.').length;
  await leg.prompted();
  const restarted = leg.until(() => leg.streams === 2).then(Date.now);
  await caller.press('1');
  await caller.line.until(confirmations);
  // Moved now, the call would resume before "Saved." had been heard, and confirm one request twice.
  stack.temporal.freeze();
  await caller.listening();
  telnyx.sendTo(second.url);
  await Promise.all([stack.gateway.drain(), sleep(SLOW_TEMPORAL_MS).then(stack.temporal.thaw)]);
  await caller.line.until(() => caller.line.connections === 2);
  await caller.press('9');
  expect([await caller.ended(), saves(caller.id), confirmations()]).toEqual(['completed', 1, 1]);

  const streamedAt = await restarted;
  leg.press('9');
  const { outcome, handle } = await finishedCall(stack, inboundCallId(leg.id));
  expect(outcome).toBe('completed');
  const { events } = await handle.fetchHistory();
  const asked = events.find(
    (event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'restartStream',
  );
  expect(asked === undefined || asked.eventTime.seconds * 1000 + asked.eventTime.nanos / 1e6 > streamedAt).toBe(true);
});

inOrder('a gateway is not ready until its build has a worker, and only then gets the callbacks', async () => {
  next = await stack.addGateway('next');
  expect([await readiness(next), await currentBuild(stack.client, queues)]).toEqual(['no_worker', own]);
  nextWorker = await stack.addWorker('next');
  await untilCurrent('next');
  expect(await readiness(next)).toBe('ready');
});

inOrder("a call stays on its gateway's build, though its stream reconnects to another", async () => {
  const [old, young] = await Promise.all([
    browserCaller([second.url, next.url], 'desk'),
    browserCaller([next.url], 'desk'),
  ]);
  await Promise.all([old.listening(), young.listening()]);
  expect(await Promise.all([old.id, young.id].map(buildOfCall))).toEqual([own, 'next']);
  for (const build of ['next', undefined]) {
    const claim = { id: `from-${build}`, connectedAt: Date.now(), build };
    expect(await handleOf(old.id).executeUpdate(claimUpdate, { args: [claim] })).toEqual({ granted: false });
  }

  old.line.drop();
  await old.line.until(() => old.line.connections === 2);
  await Promise.all([old.press('19'), young.press('19')]);
  for (const [id, build] of [
    [old.id, own],
    [young.id, 'next'],
  ]) {
    const { outcome, handle } = await finishedCall(stack, id);
    const tasks = (await handle.fetchHistory()).events.flatMap((e) => e.workflowTaskCompletedEventAttributes ?? []);
    const builds = new Set(tasks.map(({ deploymentVersion }) => deploymentVersion.buildId));
    expect([outcome, saves(id), [...builds]]).toEqual(['completed', 1, [build]]);
  }
  expect(await (await fetch(`${next.url}/metrics`)).text()).not.toMatch(/^riff_calls_claimed_total\{/m);
});

inOrder(
  'in a rollback the last gateway and worker of a build outlast its calls, and a dropped call is told so',
  async () => {
    const [kept, cut] = await Promise.all([
      browserCaller([next.url], 'desk'),
      browserCaller([next.url, second.url], 'desk'),
    ]);
    await Promise.all([kept.listening(), cut.listening(), buildOfCall(kept.id), buildOfCall(cut.id)]);
    const stopped: string[] = [];
    const gatewayGone = next.gateway
      .drain()
      .then(next.stop)
      .then(() => stopped.push('gateway'));
    const workerGone = nextWorker
      .drain()
      .then(nextWorker.stop)
      .then(() => stopped.push('worker'));
    await untilCurrent(own);

    cut.line.drop();
    expect(await cut.ended()).toBe('lost');
    expect(cut.messages.at(-2)).toEqual({ type: 'error', message: expect.stringContaining('Please call again') });
    await handleOf(cut.id).terminate();

    await kept.press('1');
    await kept.listening();
    expect([stopped, kept.line.connections]).toEqual([[], 1]);
    await kept.press('9');
    expect([(await finishedCall(stack, kept.id)).spoken, saves(kept.id)]).toEqual([
      expect.arrayContaining(['Saved.']),
      1,
    ]);
    await Promise.all([gatewayGone, workerGone]);
    expect(stopped).toEqual(['gateway', 'worker']);
    const traced = await stack.client.workflow.getHandle(`trace-call-${kept.id}`).describe();
    expect([traced.status.name, buildOf(traced, queues)]).toEqual(['COMPLETED', 'next']);
  },
);

inOrder('a call whose build has no worker is left to its gateway, and ended once that falls silent', async () => {
  const caller = await browserCaller([second.url], 'desk');
  await caller.listening();
  const { start } = await eventually(async () => (await readRun(stack.client, `call-${caller.id}`)).record);
  const orphan = callStartOptions({ start: { ...start, call: { ...start.call, id: 'orphan' } }, attached: true });
  await stack.client.workflow.start('call', { ...orphan, taskQueue: queues.name });
  await eventually(async () => expect((await stack.client.workflow.count("WorkflowId = 'call-orphan'")).count).toBe(1));

  const sweep = (options) => abandonedCalls({ client: stack.client, queues, buildId: 'any', ...options })();
  expect(await sweep({ graceMs: 0 })).toEqual([]);
  expect(await sweep({ graceMs: 60_000, silenceMs: 0 })).toEqual([]);
  expect(await sweep({ graceMs: 0, silenceMs: 0 })).toEqual(['call-orphan']);
  await caller.press('9');
  expect((await finishedCall(stack, caller.id)).outcome).toBe('completed');

  const future = callStartOptions({ start: { ...start, engine: 99, call: { ...start.call, id: 'future' } } });
  await expect(stack.client.workflow.execute('call', { ...future, taskQueue: queues.live })).rejects.toMatchObject({
    cause: { message: expect.stringContaining('needs engine 99') },
  });
});
