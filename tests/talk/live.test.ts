import { historyToJSON } from '@temporalio/common/proto-utils';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { replayHistory } from '../../postflow/replay/replay-history.js';
import { startGemini } from '../stand-ins/gemini.js';
import { startBackend } from '../support/backend.js';
import { finishedCall } from '../support/calls.js';
import { BAKERY } from '../support/conversations.js';
import { riff } from '../support/riff.js';
import { startStack } from '../support/stack.js';

let [gemini, backend, stack] = [];

beforeAll(async () => {
  gemini = await startGemini();
  backend = await startBackend(() => (backend.requests.length <= 2 ? [500] : [200, { id: 1 }]));
  stack = await startStack({ files: { 'bakery.yaml': BAKERY }, env: { ...gemini.env, SHOP_URL: backend.url } });
});

afterAll(async () => {
  await stack?.stop();
  await Promise.all([gemini.close(), backend.stop()]);
});

async function callByVoice(...words) {
  gemini.live.hear(...words);
  const args = ['call', 'bakery', ...words.map((text) => `say:${text}`), '--json', '--data', stack.dataDir];
  const { stdout, stderr } = await riff(args, { cwd: stack.folder, env: stack.env });
  expect(stdout, stderr).toContain('"id"');
  return finishedCall(stack, JSON.parse(stdout).id);
}

test('a Playbook takes an order by voice, takes its retry path on a 500, and replays with no model', async () => {
  gemini.onTalk = ({ system }) => (system.includes('Apologise') ? 'Sorry, again?' : 'What for?');
  gemini.onVerdict = () => ({
    json: { slots: { name: 'Dana', loaf: 'rye' }, advance: 'order.place', interrupt: null },
  });
  const call = await callByVoice('a rye for Dana', 'try again');

  expect(call.path).toEqual(['order.hello', 'order.take', 'order.place', 'order.take', 'order.place', 'order.thanks']);
  expect(call.spoken).toEqual(expect.arrayContaining(['What for?', 'Sorry, again?', 'Your rye is ordered, Dana.']));
  expect(backend.requests.map(({ json }) => json)).toEqual(Array(3).fill({ name: 'Dana', loaf: 'rye', count: 1 }));
  expect(call.eventsOf('model_called').map(({ role }) => role)).toEqual(expect.arrayContaining(['talker', 'director']));
  expect(gemini.refusals).toEqual([]);

  const history = historyToJSON(await call.handle.fetchHistory());
  const readable = [...history.matchAll(/"data": ?"([^"]+)"/g)].map(([, data]) => Buffer.from(data, 'base64')).join();
  const asked = gemini.requests.length;
  expect(await replayHistory(history)).toMatchObject({ outcome: 'ordered', events: call.events });
  expect([gemini.requests.length, backend.requests.length]).toEqual([asked, 3]);
  expect([readable.includes('a rye for Dana'), readable.includes('oven-door-code')]).toEqual([true, false]);
});

test("a Director whose key is refused leaves the provider's own words in the trace, and the call ends politely", async () => {
  gemini.onVerdict = () => ({ status: 400 });
  const call = await callByVoice('a rye', 'a rye please');
  expect([call.outcome, call.spoken.at(-1)]).toEqual(['failed', 'Goodbye.']);
  const errors = call.eventsOf('model_called').filter(({ role }) => role === 'director');
  expect(errors.map(({ error }) => error)).toEqual(Array(2).fill(expect.stringContaining('400')));
});
