import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { actionStore } from '../../adapters/database/actions.js';
import { openMemoryDatabase } from '../../adapters/database/database.js';
import { loadConfig } from '../../cli/config.js';
import { createContext } from '../../cli/context.js';
import { repeat } from '../../cli/services/repeat.js';
import { recoveryDependencies } from '../../cli/services/worker.js';
import { ENGINE_VERSION } from '../../engine/call/state.js';
import { openArchive } from '../../postflow/archive/archive.js';
import { finishCall } from '../../postflow/recovery/finish-call.js';
import { createSweeper } from '../../postflow/recovery/sweep.js';
import { restoreQueue } from '../../postflow/storage/restore-queue.js';
import { callStartOptions } from '../../workflows/messages.js';
import { browserCaller, eventually } from '../support/calls.js';
import { CALLEE, startPromisingLine } from './kept-promises.js';

const ADA = { by: 'Ada' };
let line, client, recovery, stopHurrying;

beforeAll(async () => {
  line = await startPromisingLine({}, { RIFF_PAYLOAD_KEY: 'histories-are-read-through-the-codec' });
  client = line.stack.client;
  recovery = await recoveryDependencies(line.stack.context);
  // It spares the tests the worker's period, and races the worker's own sweeps as a second worker would.
  stopHurrying = repeat(createSweeper(recovery).sweep, 400, recovery.logger, 'A sweep failed');
});
afterAll(() => {
  stopHurrying?.();
  return line?.stop();
});

const handle = (workflowId, runId?) => client.workflow.getHandle(workflowId, runId);
const statusOf = async (workflowId) => (await handle(workflowId).describe()).status.name;
const closed = (workflowId) => eventually(async () => expect(await statusOf(workflowId)).not.toBe('RUNNING'));
const archiveOf = (id) => openArchive(recovery).read(id);
const counts = (id) =>
  Object.fromEntries(['later', 'now', 'closing'].map((tool) => [tool, line.requests(tool, id).length]));

/** The points to which an operator can reset a workflow. */
async function resetPoints(workflowId, ofRun?) {
  const { runId } = await handle(workflowId, ofRun).describe();
  const { events } = await handle(workflowId, runId).fetchHistory();
  const tasks = events.filter((event) => event.workflowTaskCompletedEventAttributes);
  return tasks.map(({ eventId }) => async () => {
    const request = {
      namespace: client.options.namespace,
      workflowExecution: { workflowId, runId },
      requestId: randomUUID(),
    };
    await client.workflowService.resetWorkflowExecution({ ...request, workflowTaskFinishEventId: eventId });
    await expect(handle(workflowId).result()).rejects.toThrow();
  });
}

async function expectTerminated(id, { later = 0, now = 0 } = {}) {
  expect((await line.listed(id)).outcome).toBe('terminated');
  await line.entry(id, { title: 'closing', status: 'done' });
  if (later) await line.entry(id, { title: 'later', status: 'done' });
  expect((await archiveOf(id)).manifest.outcome).toBe('terminated');
  expect(line.requests('closing', id).map(({ json }) => json)).toEqual([{ outcome: 'terminated' }]);
  expect(counts(id)).toEqual({ later, now, closing: 1 });
}

async function startCall(call, args, options = {}) {
  const served = await (await line.stack.context.catalog()).answering('promises');
  const start = { ...served, engine: ENGINE_VERSION, call, startedAt: Date.now(), slots: {} };
  const taskQueue = recovery.queues.live;
  return client.workflow.start('call', { ...callStartOptions({ start, ...args }), taskQueue, ...options });
}

async function phoneCall(key) {
  const leg = line.telnyx.callIn();
  await leg.until(() => leg.playedMs > 0);
  leg.press(key);
  return { leg, id: inboundCallId(leg.id) };
}

describe.concurrent('a call', () => {
  test('that is terminated is hung up and archived, and its work is begun once', async () => {
    const caller = await line.call('12');
    await handle(`call-${caller.id}`).terminate();
    await caller.ended();
    await expectTerminated(caller.id, { later: 1, now: 1 });
    await Promise.all([finishCall(recovery, caller.id), finishCall(recovery, caller.id)]);
    await expectTerminated(caller.id, { later: 1, now: 1 });
    expect((await line.queue.list({ callId: caller.id, view: 'attention' })).length).toBe(0);
    expect((await archiveOf(caller.id)).events.find(({ type }) => type === 'gap').reason).toMatch(/was terminated/);
  });

  test('that is terminated while a tool runs puts the tool in front of staff', async () => {
    const caller = await line.call('');
    const release = line.stall('now', caller.id);
    await caller.press('2');
    await line.requested('now', caller.id);
    await handle(`call-${caller.id}`).terminate();
    expect((await line.entry(caller.id, { kind: 'result' })).title).toBe('now may or may not have happened');
    release();
    await expectTerminated(caller.id, { now: 1 });
  });

  test('that times out is finished too', async () => {
    const call = { id: 'timed-out', from: null, to: null, direction: 'inbound', transport: 'browser' };
    await startCall(call, { attached: true }, { workflowExecutionTimeout: '1s' });
    await expectTerminated(call.id);
    expect(await statusOf('call-timed-out')).toBe('TIMED_OUT');
  });

  test('that is reset while it is live repeats no tool, and keeps the promise made after the point of reset', async () => {
    const caller = await line.call('21');
    await (await resetPoints(`call-${caller.id}`))[0]();
    await caller.ended();
    await expectTerminated(caller.id, { later: 1, now: 1 });
    expect((await archiveOf(caller.id)).record.journal.filter(({ type }) => type === 'dtmf')).toHaveLength(2);
  });

  test('of several runs that is reset to its first is finished from its last', async () => {
    const call = { id: 'long', from: null, to: '+12025550153', direction: 'outbound', transport: 'telnyx' };
    const answered = new Promise((resolve) => line.telnyx.whenDialled(call.to, resolve));
    const { workflowId, firstExecutionRunId } = await startCall(call, { eventsPerRun: 20 });
    const leg = await answered;
    await eventually(async () => expect((await handle(workflowId).describe()).runId).not.toBe(firstExecutionRunId));
    leg.press('1');
    await line.entry(call.id, { title: 'later' });
    await (await resetPoints(workflowId, firstExecutionRunId))[0]();
    await leg.ended();
    await expectTerminated(call.id, { later: 1 });
    expect(line.telnyx.requests.filter(({ body }) => body?.to === call.to)).toHaveLength(1);
  });

  test('that has finished is left as it was by a reset to any point, and so is its action', async () => {
    const caller = await line.call('1');
    const release = line.stall('now', caller.id);
    await caller.press('2');
    await line.requested('now', caller.id);
    // A task that runs while the tool does is a point from which the server itself sends the tool out again.
    await caller.line.until(() => caller.messages.some(({ text }) => text === 'One moment, please.'));
    await eventually(async () =>
      expect(JSON.stringify(await handle(`call-${caller.id}`).query('record'))).toContain('"hold"'),
    );
    release();
    await caller.press('9');
    await line.listed(caller.id);
    await line.entry(caller.id, { title: 'closing', status: 'done' });
    const action = await line.entry(caller.id, { title: 'later', status: 'done' });
    await closed(action.workflowId);
    const { record } = await archiveOf(caller.id);

    const resetAll = async (workflowId) => {
      for (const reset of await resetPoints(workflowId)) await reset();
      expect(await statusOf(workflowId)).toBe('FAILED');
    };
    await Promise.all([`call-${caller.id}`, action.workflowId].map(resetAll));
    await finishCall(recovery, caller.id);
    expect(counts(caller.id)).toEqual({ later: 1, now: 1, closing: 1 });
    expect(await archiveOf(caller.id)).toMatchObject({ record, manifest: { outcome: 'completed' } });
    expect(await line.queue.get(action.id)).toEqual(action);
  });

  test('whose workflow is deleted stops being live, begins its deferred work, and tells staff', async () => {
    const { id } = await line.call('1');
    await eventually(async () => expect(await (await line.stack.api('/api/calls')).text()).toContain(id));
    await client.workflowService.deleteWorkflowExecution({
      namespace: client.options.namespace,
      workflowExecution: { workflowId: `call-${id}` },
    });
    await eventually(() => expect(statusOf(`call-${id}`)).rejects.toThrow(/not found/));
    const sweeper = createSweeper(recovery);
    await eventually(async () => {
      await sweeper.checkLiveCalls();
      await sweeper.sweep();
      expect(line.requests('later', id)).toHaveLength(1);
    });
    expect((await line.listed(id)).outcome).toBe('terminated');
    await line.entry(id, { kind: 'problem', title: 'Check a call whose history is lost' });
  });
});

describe.concurrent('an action', () => {
  test('that is terminated while it waits goes to staff, who may retry it', async () => {
    const caller = await line.call('1');
    const waiting = await line.entry(caller.id, { status: 'waiting' });
    await handle(waiting.workflowId).terminate();
    const failed = await line.entry(caller.id, { status: 'failed' });
    expect([failed.error.kind, failed.can, counts(caller.id).later]).toEqual(['not_started', ['retry', 'resolve'], 0]);
    await eventually(async () => {
      const database = openMemoryDatabase();
      await restoreQueue({ ...recovery, database }, recovery);
      const restored = await actionStore(database).find({ id: failed.id }, 0, { limit: 1 });
      expect(restored).toMatchObject([{ status: 'failed', retriable: expect.toSatisfy(Boolean) }]);
    });
    await line.queue.retry(failed.id, ADA);
    await line.entry(caller.id, { title: 'later', status: 'done' });
    expect(line.requests('later', caller.id).map(({ key }) => key)).toEqual([failed.id]);
    caller.hangUp();
  });

  test('that is terminated while its tool runs is unknown', async () => {
    const caller = await line.call('1');
    const release = line.stall('later', caller.id);
    caller.hangUp();
    await line.requested('later', caller.id);
    await handle((await line.entry(caller.id, { title: 'later' })).workflowId).terminate();
    expect((await line.entry(caller.id, { status: 'failed' })).error.kind).toBe('unknown');
    release();
  });

  test('whose callback is terminated as it rings stops the ringing, and can be retried', async () => {
    line.telnyx.whenDialled(CALLEE, 'ringing');
    const caller = await line.call('4');
    caller.hangUp();
    const leg = await eventually(() => line.telnyx.legs.find(({ to }) => to === CALLEE) ?? expect.unreachable());
    const dialled = `call-${(await line.entry(caller.id, { title: 'callback' })).id}-call-1`;
    await eventually(async () => expect(JSON.stringify(await handle(dialled).fetchHistory())).toContain('"carrier"'));
    await handle(dialled).terminate();
    await leg.ended();
    expect(leg.ending.by).toBe('riff');
    expect(await line.entry(caller.id, { status: 'failed' })).toMatchObject({
      error: { kind: 'unknown' },
      can: ['retry', 'resolve'],
    });
  });

  test('whose workflow is missing goes to staff, unless all are missing, as on the wrong server', async () => {
    const { env } = line.stack.temporal;
    const other = createContext(loadConfig({ dataDir: join(line.stack.folder, 'other'), env }), recovery.logger);
    const store = actionStore(await other.database());
    const sweeper = createSweeper(await recoveryDependencies(other));
    const opening = { kind: 'action', title: 'lost', callId: 'lost', flow: 'lost', caller: null, parentId: null };
    const record = (id, status) =>
      store.record({
        id,
        key: status,
        event: { at: 1, type: 'queued' },
        opening,
        change: { status, workflowId: `action-${id}` },
      });
    async function failedAfterCheck() {
      await sweeper.checkUnfinishedActions();
      await sweeper.sweep();
      return store.count('failed', 0);
    }
    try {
      for (const id of ['lost-1', 'lost-2']) await record(id, 'waiting');
      expect(await failedAfterCheck()).toBe(0);
      await record('lost-2', 'cancelled');
      expect(await failedAfterCheck()).toBe(1);
    } finally {
      await other.close();
    }
  });

  test.for(['terminate', 'cancel'])('whose flow is stopped by %s still begins what it had promised', async (verb) => {
    const caller = await line.call('3');
    caller.hangUp();
    const question = await line.entry(caller.id, { status: 'needs_staff' });
    await handle(question.workflowId)[verb]();
    // A retry would repeat the steps that it had taken.
    const { id, can } = await line.entry(caller.id, { title: 'steps', status: 'failed' });
    expect(can).toEqual(['resolve']);
    await expect(line.queue.retry(id, ADA)).rejects.toThrow('which a retry would repeat');
    await line.entry(caller.id, { title: 'further', status: 'done' });
    await line.entry(caller.id, { kind: 'question', status: 'failed' });
    expect(line.requests('further', caller.id)).toHaveLength(1);
  });
});

test('with no gateway and no worker at the time, the next worker hangs up, and finishes all that was stopped', async () => {
  const { stack, telnyx } = line;
  stopHurrying();
  const doomed = await stack.addGateway();
  telnyx.sendTo(doomed.url);
  const promised = await phoneCall('1');
  const ended = await line.call('1');
  await line.entry(promised.id, { title: 'later' });

  const callee = '+12025550152';
  telnyx.whenDialled(callee, 'ringing');
  const outbound = await (await stack.api('/api/calls', { flow: 'promises', to: callee })).json();
  const ringing = await eventually(() => telnyx.legs.find(({ to }) => to === callee) ?? expect.unreachable());

  await stack.worker.stop();
  await handle(`call-${outbound.id}`).terminate();
  ringing.state = 'up';
  ringing.emit('call.answered');
  await ringing.ended();
  expect(ringing.ending.by).toBe('riff');
  const live = await stack.addWorker(undefined, 'live');
  ended.hangUp();
  await closed(`call-${ended.id}`);
  await live.stop();
  await Promise.all(['after', 'archive'].map((kind) => handle(`${kind}-${ended.id}`).terminate()));

  const unseen = await browserCaller([doomed.url], 'promises');
  await unseen.press('1');
  await doomed.stop();
  await Promise.all([promised, unseen].map(({ id }) => handle(`call-${id}`).terminate()));
  unseen.line.close();
  expect(promised.leg.state).toBe('up');

  stack.worker = await stack.addWorker();
  await promised.leg.ended();
  expect(promised.leg.ending.by).toBe('riff');
  await expectTerminated(promised.id, { later: 1 });
  // This caller asked, and was never told that it was promised.
  await expectTerminated(unseen.id);
  expect((await line.entry(unseen.id, { kind: 'result' })).error.kind).toBe('not_started');
  expect((await line.listed(ended.id)).outcome).toBe('caller_hung_up');
  await Promise.all(['later', 'closing'].map((title) => line.entry(ended.id, { title, status: 'done' })));
  expect(counts(ended.id)).toEqual({ later: 1, now: 0, closing: 1 });
});
