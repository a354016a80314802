import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replayRecord } from '../../adapters/temporal/replay.js';
import { planOf } from '../../engine/step.js';
import { refold, rehear } from '../../postflow/replay/rehear.js';
import { replayHistory } from '../../postflow/replay/replay-history.js';

const FOLDER = 'tests/histories/calls';
const names = readdirSync(FOLDER).flatMap((file) => /^(.+)\.history\.json$/.exec(file)?.[1] ?? []);
const read = (file: string) => readFileSync(join(FOLDER, file), 'utf8');
const lines = (file: string) =>
  read(file)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const inputs = (journal) => journal.map(({ reached, ...input }) => input);

test.for(names)('the history %s gives the inputs that its own release applied', async (name) => {
  const { journal } = await replayRecord(read(`${name}.history.json`));
  expect(inputs(journal)).toEqual(inputs(lines(`${name}.journal.jsonl`)));
});

test('a history that stops in the middle of a call gives the inputs so far', async () => {
  const { events } = JSON.parse(read('menu-and-tool.history.json'));
  const cut = events.findIndex((event) => event.activityTaskScheduledEventAttributes?.activityType.name === 'runTool');
  const { journal } = await replayRecord({ events: events.slice(0, cut) });
  const whole = lines('menu-and-tool.journal.jsonl');
  const { job } = whole.find(({ type }) => type === 'result');
  expect(journal).toEqual(whole.slice(0, Number(job.slice(1))));
});

test('a history goes the same way, unless the engine would now say what its caller was not played', async () => {
  expect((await replayHistory(read('menu-and-tool.history.json'))).difference).toBeNull();
  const history = JSON.parse(read('menu-and-tool.history.json'));
  const [start] = history.events[0].workflowExecutionStartedEventAttributes.input.payloads;
  start.data = btoa(atob(start.data).replaceAll('Bye.', 'Farewell.'));
  expect((await replayHistory(history)).difference).toMatchObject({
    seq: 16,
    was: ['say “Bye.”'],
    now: expect.arrayContaining(['say “Farewell.”']),
  });
});

test('a history in a later format is refused by name', async () => {
  const history = JSON.parse(read('outbound-busy.history.json'));
  const journal_format = { metadata: { encoding: btoa('json/plain') }, data: btoa('99') };
  history.events[0].workflowExecutionStartedEventAttributes.memo = { fields: { journal_format } };
  await expect(replayRecord(history)).rejects.toThrow('journal in format 99, which needs a newer Riff');
});

test.for(names)("today's engine does with the history %s what its own release did", async (name) => {
  const history = read(`${name}.history.json`);
  const trace = lines(`${name}.trace.jsonl`);
  expect(refold(await replayRecord(history), trace)).toBeUndefined();
  expect((await replayHistory(history)).difference).toBeNull();
});

test('a call by voice replays with no recogniser, and its words mean today what they meant then', async () => {
  const history = read('spoken-menu-and-digits.history.json');
  expect(await replayHistory(history)).toMatchObject({
    path: ['menu', 'hours', 'menu', 'number', 'bye'],
    slots: { order: '479' },
    outcome: 'completed',
  });
  const record = await replayRecord(history);
  expect(record.journal.filter(({ type }) => type === 'transcript')).toHaveLength(5);
  expect(rehear(record, lines('spoken-menu-and-digits.trace.jsonl'), planOf(record.start))).toBeUndefined();
});

test("a Playbook's call replays with no model, through its tool's failure and retry", async () => {
  expect(await replayHistory(read('playbook-with-a-retry.history.json'))).toMatchObject({
    path: ['order.hello', 'order.take', 'order.place', 'order.take', 'order.place', 'order.thanks'],
    spoken: expect.arrayContaining(['What for?', 'Sorry, again?', 'Your rye is ordered, Dana.']),
    slots: { name: 'Dana', loaf: 'rye' },
    outcome: 'ordered',
  });
});
