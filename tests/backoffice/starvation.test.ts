import { randomUUID } from 'node:crypto';
import { defaultPayloadConverter } from '@temporalio/common';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { withSlotShares } from '../../activities/slot-shares.js';
import { silentLogger } from '../../adapters/logger.js';
import { readBacklog } from '../../adapters/temporal/backlog.js';
import { watchBacklog } from '../../cli/services/backlog.js';
import { toolRequest } from '../../engine/tools/request.js';
import { eventually } from '../support/calls.js';
import { startPromisingLine } from './kept-promises.js';

let line, stack, queues;

beforeAll(async () => {
  line = await startPromisingLine({ backup_transcript: true });
  stack = line.stack;
  ({ queues } = await stack.context.temporal());
});
afterAll(() => line?.stop());

/** Puts activities on a queue as a workflow of any release would have, at a small part of the cost of a workflow each. */
async function enqueue(queue: string, name: string, argumentLists: unknown[][]) {
  const { workflow, workflowService } = stack.client;
  const { namespace } = stack.temporal;
  const own = randomUUID();
  await workflow.start('filler', { workflowId: own, taskQueue: own });
  const { taskToken } = await stack.client.withDeadline(Date.now() + 60_000, () =>
    workflowService.pollWorkflowTaskQueue({ namespace, taskQueue: { name: own } }),
  );
  const commands = argumentLists.map((args, index) => ({
    commandType: 1,
    scheduleActivityTaskCommandAttributes: {
      activityId: String(index),
      activityType: { name },
      taskQueue: { name: queue },
      input: { payloads: args.map((value) => defaultPayloadConverter.toPayload(value)) },
      startToCloseTimeout: { seconds: 600 },
    },
  }));
  await workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
}

async function enqueueTool(queue: string, tool: string, callId: string, count: number) {
  const served = await (await stack.context.catalog()).answering('promises');
  const start = { ...served, call: { id: callId } };
  const job = { tool, args: {}, scope: { call: start.call }, deadlineAt: Date.now() + 600_000 };
  const attempt = { number: 1, inDoubt: false, graceMs: 0, rejoin: false };
  const requests = Array.from({ length: count }, (_, id) => [toolRequest(start, { ...job, id }), attempt]);
  await enqueue(queue, 'runTool', requests);
}

async function keptPromise() {
  const caller = await line.call('1');
  await caller.press('9');
  await line.entry(caller.id, { title: 'later', status: 'done' });
  await line.listed(caller.id);
  return caller.id;
}

const backlogOf = async (name) => (await readBacklog(stack.client, queues)).find(({ queue }) => queue === name);

test('transcripts that wait for the recogniser hold up no promise or archive, wherever they were queued', async () => {
  let hear;
  const stuck = new Promise((resolve) => (hear = resolve));
  const transcribe = vi.spyOn(await stack.worker.context.speech(), 'transcribe').mockReturnValue(stuck);
  const recorded = await keptPromise();
  await eventually(() => expect(transcribe).toHaveBeenCalled());
  // Each is more than its queue has slots. An earlier release used the background queue, for promises as well.
  await enqueue(queues.analysis, 'transcribeCall', Array(10).fill([recorded]));
  await enqueue(queues.background, 'transcribeCall', Array(60).fill([recorded]));
  await enqueueTool(queues.background, 'later', 'behind-transcripts', 1);

  await Promise.all([keptPromise(), line.requested('later', 'behind-transcripts')]);
  await eventually(async () => expect((await backlogOf('analysis')).tasks).toBeGreaterThan(5));
  expect((await stack.client.workflow.getHandle(`transcript-${recorded}`).describe()).status.name).toBe('RUNNING');
  hear([]);
  await stack.client.workflow.result(`transcript-${recorded}`);
});

test('a slow tool holds up only its own actions, and those are done once it answers', async () => {
  const release = line.stall('later', 'slow');
  await enqueueTool(queues.background, 'later', 'slow', 50);
  await enqueueTool(queues.promises, 'later', 'slow', 260);
  await eventually(() => expect(line.requests('later', 'slow')).toHaveLength(50 + 250));

  const caller = await line.call('1');
  caller.hangUp();
  await line.entry(caller.id, { title: 'closing', status: 'done' });
  await line.listed(caller.id);
  await eventually(async () =>
    expect((await line.entry(caller.id, { title: 'later' })).events.at(-1).message).toMatch(/Waiting for a turn/),
  );
  expect(line.requests('later', caller.id)).toEqual([]);
  release();
  expect((await line.entry(caller.id, { title: 'later', status: 'done' })).attempts).toBe(1);
  expect(line.requests('later', caller.id)).toHaveLength(1);
});

test('slow endpoints and a slow carrier leave slots for the others, and get theirs back', async () => {
  let answer;
  const stuck = new Promise((resolve) => (answer = resolve));
  const slow = { deliverWebhook: vi.fn(() => stuck), sendText: vi.fn(() => stuck) };
  const { deliverWebhook, sendText } = withSlotShares(slow, 16, silentLogger);
  const flood = (send) => Promise.allSettled(Array.from({ length: 20 }, send));
  const floods = [flood(() => deliverWebhook({ id: 'a' })), flood(sendText), flood(() => deliverWebhook({ id: 'b' }))];
  answer();
  const taken = (results) => results.filter(({ status }) => status === 'fulfilled').length;
  expect((await Promise.all(floods)).map(taken)).toEqual([8, 4, 2]);
  expect(taken(await flood(sendText))).toBe(8);
});

test('with no background worker a promise is listed before the caller hears of it, and the backlog is reported', async () => {
  await stack.worker.stop();
  await stack.addWorker(undefined, 'live');
  const caller = await line.call('1');
  expect(await line.queue.list({ callId: caller.id })).toMatchObject([{ title: 'later', status: 'waiting' }]);

  const registry = new Registry();
  const warn = vi.spyOn(stack.context.logger, 'warn');
  const limits = { background: 0, promises: 0, archives: 0, analysis: 0 };
  const latest = watchBacklog(stack.context, registry, { everyMs: 200, limits });
  await eventually(() =>
    expect(warn).toHaveBeenCalledWith(
      expect.objectContaining({ queue: 'background' }),
      expect.stringMatching(/waiting for a worker/),
    ),
  );
  expect(await registry.metrics()).toMatch(/riff_backlog_tasks{queue="background"} [1-9]/);
  expect(await (await stack.api('/metrics')).text()).toMatch(/riff_backlog_age_seconds{queue="promises"} /);
  expect((await (await stack.api('/api/actions/backlog')).json()).queues).toHaveLength(latest().length);

  const { context } = await stack.addWorker(undefined, 'background');
  vi.spyOn(await context.speech(), 'transcribe').mockResolvedValue([]);
  caller.hangUp();
  const done = await line.entry(caller.id, { title: 'later', status: 'done' });
  expect(done.events.map(({ type }) => type)).toEqual(['queued', 'started', 'done']);
  await line.listed(caller.id);
});
