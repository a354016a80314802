import { renameSync } from 'node:fs';
import { join } from 'node:path';
import proto from '@temporalio/proto';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { openDatabase } from '../../adapters/database/database.js';
import { releaseStore } from '../../adapters/database/releases.js';
import { silentLogger } from '../../adapters/logger.js';
import { createClient, probeTemporal } from '../../adapters/temporal/client.js';
import { startWorkers } from '../../adapters/temporal/worker.js';
import { publishFlow } from '../../cli/commands/publish.js';
import { loadConfig } from '../../cli/config.js';
import { createContext } from '../../cli/context.js';
import { compileFlow, prepareFlow, queueForPreflow } from '../../cli/preflow.js';
import { openCatalog } from '../../preflow/catalog.js';
import { describePrepared } from '../../preflow/option-table.js';
import { rollBack } from '../../preflow/releases.js';
import { contentSchedules } from '../../preflow/schedules.js';
import { startTemporalCloud } from '../stand-ins/temporal-cloud.js';
import { startBackend } from '../support/backend.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { scratchFolder } from '../support/folders.js';
import { startStack } from '../support/stack.js';
import { story } from '../support/story.js';
import { writeFiles } from '../support/write-files.js';

const NEWS = `
riff: 1
name: news
start: menu
tools:
  feed: { http: { method: GET, url: "{{ env.FEED_URL }}/news" } }
content:
  news: { tool: feed, text: "{{ result.headline }}", refresh: 2s, max_age: 1h, unavailable: No news. }
states:
  menu:
    choose: Menu.
    options:
      news: { key: 1, aliases: [headlines], to: briefing, set: { topic: news } }
      number: { key: 2, to: number }
      leave: { key: 9, to: bye }
  briefing: { say: "{{ content[slots.topic] }}", next: bye }
  number: { say: "Listen. You are {{ call.from }}.", next: bye }
  bye: { end: completed, say: Bye. }
`;

const desk = (name, word) => ({
  [`${name}/flow.yaml`]: `
riff: 1
name: ${name}
start: menu
tools: { look: { module: ./tools.ts } }
states:
  menu: { choose: Menu., options: { look: { key: 1, to: look } } }
  look: { do: look, deadline: 60s, hold: Wait., next: bye, on_failure: bye }
  bye: { end: completed, say: "Flow ${word}. Tool {{ results.look }}." }
`,
  [`${name}/tools.ts`]: `import { word } from './word.js';\nexport const look = () => word;`,
  [`${name}/word.ts`]: `export const word: string = '${word}';`,
});

const inOrder = story();
let stack;
let feed;
let catalog;
const headline = (text) => () => [200, { headline: text }];
const newsNow = async () => (await catalog.answering('news')).content.news?.text;

async function callAndPress(flow, key, caller = undefined) {
  const { id, press, ended } = caller ?? (await browserCaller([stack.url], flow));
  await press(key);
  await ended();
  return finishedCall(stack, id);
}

async function scheduleIds() {
  const ids = [];
  for await (const { scheduleId } of stack.client.schedule.list()) ids.push(scheduleId);
  return ids;
}

beforeAll(async () => {
  feed = await startBackend(headline('First story.'));
  stack = await startStack({
    keysOnly: true,
    files: { 'news/flow.yaml': NEWS, ...desk('desk', 'one') },
    env: { FEED_URL: feed.url, RIFF_PAYLOAD_KEY: 'k'.repeat(32) },
  });
  catalog = await stack.context.catalog();
});
afterAll(async () => {
  await feed?.stop();
  await stack?.stop();
});

test('a second pre-flow renders nothing', async () => {
  const { queues } = await stack.context.temporal();
  const flow = await compileFlow(stack.context, join(stack.folder, 'news'));
  const prepared = await prepareFlow(stack.context, flow, queues.background);
  expect(prepared).toMatchObject({ rendered: 0, problems: [] });
  expect(prepared.sentences).toBeGreaterThan(4);
});

test('the option table says what each key plays, and how old it is', async () => {
  const [flow, { clips }] = [await catalog.answering('news'), await stack.context.speech()];
  const { options, live } = await describePrepared(flow, clips, flow.content.news.fetchedAt);
  expect(options).toMatchObject([
    {
      key: '1',
      words: ['news', 'headlines'],
      destination: 'briefing',
      audio: 'prerendered',
      content: { freshness: 'fresh' },
    },
    {
      key: '2',
      audio: 'live',
      sentences: [{ text: 'Listen.' }, { text: 'You are ….', lengthMs: null }],
      content: null,
    },
    { key: '9', destination: 'bye', audio: 'prerendered' },
  ]);
  expect(options[0].lengthMs).toBeGreaterThan(500);
  expect(live).toEqual([{ state: 'number', template: 'You are ….' }]);

  const later = async (ms) => (await describePrepared(flow, clips, flow.content.news.fetchedAt + ms)).options[0];
  expect(await later(60_000)).toMatchObject({ content: { freshness: 'stale' }, sentences: [{ text: 'First story.' }] });
  expect(await later(7_200_000)).toMatchObject({
    content: { freshness: 'unavailable' },
    sentences: [{ text: 'No news.' }],
  });
});

inOrder('a Schedule swaps in new content, with its audio already in memory', async () => {
  feed.answer = headline('Second story.');
  await eventually(async () => expect(await newsNow()).toBe('Second story.'));
  const { clips } = await stack.context.speech();
  expect(clips.peek({ text: 'Second story.' }, 'PCMA', '')?.length).toBeGreaterThan(4000);
});

inOrder(
  'slow work on the call: while a source hangs, a call plays the last good audio and fetches nothing',
  async () => {
    let answerNow;
    const released = new Promise((resolve) => {
      answerNow = resolve;
    });
    const asked = feed.requests.length;
    feed.answer = () => released;
    await eventually(() => expect(feed.requests.length).toBeGreaterThan(asked));
    const { spoken, record } = await callAndPress('news', '1');
    answerNow([200, { headline: 'Second story.' }]);
    expect(spoken).toEqual(['Menu.', 'Second story.', 'Bye.']);
    expect(record.journal.flatMap(({ played }) => played ?? []).map(({ source }) => source)).not.toContain('live');
    expect(record.journal.map(({ type }) => type)).not.toContain('result');
  },
);

inOrder.each([
  ['an error', () => [404, 'the feed is gone'], 'the feed is gone'],
  ['no words', headline(' '), 'no words'],
  ['an endless text', headline('word '.repeat(5000)), 'limit is 10000'],
])('a source that gives %s keeps its last good text, and blocks a publish', async (_kind, answer, reason) => {
  feed.answer = answer;
  await expect(publishFlow(stack.context, join(stack.folder, 'news'))).rejects.toThrow(reason);
  expect(await newsNow()).toBe('Second story.');
  expect(await (await stack.context.releases()).current()).toEqual([]);
});

inOrder('with a payload key, no history holds words, content or the reason for a failure', async () => {
  const failures = [];
  for await (const { workflowId, runId, status } of stack.client.workflow.list()) {
    const history = await stack.client.workflow.getHandle(workflowId, runId).fetchHistory();
    const stored = Buffer.from(proto.temporal.api.history.v1.History.encode(history).finish()).toString('latin1');
    expect(stored).not.toMatch(/story|Menu\.|feed is gone|no words/);
    if (status.name === 'FAILED') failures.push(stored);
  }
  expect(failures.length).toBeGreaterThan(0);
  expect(failures[0]).toContain('Encoded failure');
});

test('a live call keeps its version, tools included, and an invalid edit leaves the last good one answering', async () => {
  const early = await browserCaller([stack.url], 'desk');
  await early.listening();
  const path = join(stack.folder, 'desk');
  writeFiles(stack.folder, desk('desk', 'two'));
  await stack.serve(path);
  writeFiles(path, { 'flow.yaml': 'riff: 1\nname: desk\nstart: nowhere\nstates: {}' });
  await expect(stack.serve(path)).rejects.toThrow(/flow\.yaml:3: error/);

  const [first, second] = await Promise.all([callAndPress('desk', '1', early), callAndPress('desk', '1')]);
  // A busy machine adds a hold line before the tool's answer.
  const lastWords = ({ spoken }) => spoken.filter((text) => /^(Flow|Tool) /.test(text));
  expect(lastWords(first)).toEqual(['Flow one.', 'Tool one.']);
  expect(lastWords(second)).toEqual(['Flow two.', 'Tool two.']);
  expect(second.record.start.plan.version).not.toBe(first.record.start.plan.version);
  const listed = catalog.flows().find(({ name }) => name === 'desk');
  expect(listed.problems).toContainEqual(expect.objectContaining({ severity: 'error', line: 3 }));
});

inOrder('a published version answers with its files gone, and a rollback brings back the one before', async () => {
  feed.answer = headline('Third story.');
  const path = join(stack.folder, 'shop');
  writeFiles(stack.folder, desk('shop', 'one'));
  const first = await publishFlow(stack.context, path);
  writeFiles(path, { 'flow.yaml': NEWS.replace('name: news', 'name: shop') });
  const second = await publishFlow(stack.context, path);
  renameSync(path, `${path}.moved`);
  expect((await catalog.answering('shop')).plan.version).toBe(second.version);
  await eventually(async () => expect(await scheduleIds()).toContainEqual(expect.stringContaining(second.version)));

  await rollBack(await stack.context.releases(), 'shop');
  await catalog.refresh();
  const { spoken, record } = await callAndPress('shop', '1');
  expect([record.start.plan.version, spoken.at(-1)]).toEqual([first.version, 'Tool one.']);
  await eventually(async () => expect(await scheduleIds()).not.toContainEqual(expect.stringContaining(second.version)));
});

test('a Schedule is written again under a new payload key, so that the old one can be dropped', async () => {
  const { settings, queues } = await stack.context.temporal();
  const [releases, { plan }] = [await stack.context.releases(), await catalog.answering('news')];
  const [before, during, after] = [['a'], ['b', 'a'], ['b']].map((keys) => createClient(settings, keys));
  const options = { releases, taskQueue: `${queues.live}-idle`, group: 'published' };
  for (const client of [before, during]) await contentSchedules({ ...options, client }).keepOnly([plan]);
  const id = `content:${options.taskQueue}:published:news:news:${plan.version}`;
  await eventually(async () => {
    expect((await after.schedule.getHandle(id).describe()).action.args).toEqual([
      { version: plan.version, name: 'news' },
    ]);
  });
  await Promise.all([before, during, after].map(({ connection }) => connection.close()));
});

test('a worker stops although an activity ignores cancellation, and another worker retries that', async () => {
  const { settings } = await stack.context.temporal();
  const workerWith = (surveyVersion) =>
    startWorkers({
      settings,
      payloadKeys: [],
      queues: [{ taskQueue: 'stuck', shutdownGraceTime: 1 }],
      activities: { surveyVersion },
      logger: silentLogger,
    });
  const hangs = vi.fn(() => new Promise(() => {}));
  const first = await workerWith(hangs);
  const run = await stack.temporal.client.workflow.start('prepare', {
    taskQueue: 'stuck',
    workflowId: 'stuck',
    args: [{ version: 'v' }],
  });
  await eventually(() => expect(hangs).toHaveBeenCalled());
  await Promise.all([first.stop(), first.done]);
  const second = await workerWith(async () => ({ sentences: 0, content: [] }));
  expect(await run.result().finally(second.stop)).toMatchObject({ sentences: 0 });
});

inOrder('a gateway whose database has gone keeps answering with what it has', async () => {
  const database = openDatabase({ dataDir: stack.dataDir });
  const [versions, { clips }] = [await stack.context.versions(), await stack.context.speech()];
  const parts = { versions, clips, config: {}, logger: silentLogger, numbers: { '+12025550100': 'other' } };
  const own = await openCatalog({ ...parts, releases: releaseStore(database) });
  await database.close();
  await own.refresh();
  own.close();
  expect((await own.answering('shop')).plan.name).toBe('shop');
  expect([own.nameForNumber('+12025550100'), own.nameForNumber('+12025550199')]).toEqual(['other', 'shop']);
  expect(await own.answering('shop@0000')).toBeUndefined();
});

test('a client and a worker reach a hosted Temporal through mutual TLS and an API key', async () => {
  const cloud = await startTemporalCloud(stack.temporal.address, scratchFolder(), 'right-key');
  const contextWith = (env) =>
    createContext(loadConfig({ dataDir: scratchFolder(), env: { ...stack.temporal.env, ...env } }), silentLogger);
  const [allowed, refused] = [contextWith(cloud.env), contextWith({ ...cloud.env, TEMPORAL_API_KEY: 'wrong-key' })];
  try {
    const flow = await compileFlow(allowed, join(writeFiles(scratchFolder(), desk('hosted', 'one')), 'hosted'));
    expect((await prepareFlow(allowed, flow, await queueForPreflow(allowed))).rendered).toBeGreaterThan(0);
    await expect(probeTemporal((await refused.temporal()).settings)).rejects.toThrow('Invalid API key');
  } finally {
    await Promise.all([allowed.close(), refused.close()]);
    cloud.stop();
  }
});
