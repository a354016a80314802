import { afterAll, beforeAll, expect, test } from 'vitest';
import { speakAsCaller } from '../../cli/caller/script.js';
import { startGemini } from '../stand-ins/gemini.js';
import { browserCaller, finishedCall } from '../support/calls.js';
import { startStack } from '../support/stack.js';

const flow = `
riff: 1
name: desk
start: greeting
defaults: { no_input_after: 60s }
states:
  greeting: { say: Hello., next: menu }
  menu:
    choose: Which?
    fallback: model
    options:
      billing: { key: 1, to: code }
      weather: { key: 2, to: done }
  code:
    collect:
      code: { type: digits, length: 3, ask: Code? }
    next: thanks
  thanks: { end: completed, say: "Got {{ slots.code }}." }
  done: { end: completed }
`;
let gemini;
let stack;

beforeAll(async () => {
  gemini = await startGemini();
  stack = await startStack({ files: { 'flow.yaml': flow }, env: gemini.env });
});
afterAll(async () => {
  await stack?.stop();
  await gemini?.close();
});

async function call() {
  const caller = await browserCaller([stack.url], 'desk', { microphone: true });
  async function say(words) {
    const samples = await speakAsCaller(await stack.context.speech(), words);
    await caller.listening();
    const { heard } = caller.line;
    await caller.line.speak(samples);
    await caller.line.until(() => caller.line.heard > heard);
  }
  async function finished() {
    const record = await finishedCall(stack, caller.id);
    const usesOf = (role) => record.eventsOf('model_called').filter((use) => use.role === role);
    return { ...record, usesOf };
  }
  return { ...caller, say, finished };
}

test('the trace prices every model of a call: transcriber, classifier and live voice', async () => {
  gemini.live.hear('I owe you people money');
  gemini.onVerdict = ({ schema }) => ({ json: { [schema.required[0]]: 'billing' } });
  const caller = await call();
  await caller.say('I owe you people money');
  await caller.line.until(() => caller.line.status?.state === 'code');
  await caller.press('471');
  const { path, usesOf } = await caller.finished();
  expect(path).toEqual(['greeting', 'menu', 'code', 'thanks']);
  for (const role of ['transcriber', 'classifier', 'voice']) expect(usesOf(role)[0].cost_usd).toBeGreaterThan(0);
  expect(gemini.refusals).toEqual([]);
});

test('call lifetime tied to a provider socket: after a close during Collect, words and keys go on', async () => {
  gemini.live.hear({ fault: { at: 'middle', close: [1011, 'Internal error encountered.'] } });
  const caller = await call();
  await caller.press('1');
  await caller.say('four, seven, nine');
  const { path, slots, spoken, usesOf, eventsOf } = await caller.finished();
  expect([path, slots.code]).toEqual([['greeting', 'menu', 'code', 'thanks'], '479']);
  expect(spoken.filter((sentence) => sentence === 'Hello.')).toHaveLength(1);
  expect(eventsOf('transcription')).toMatchObject([{ source: 'offline' }]);
  expect(usesOf('transcriber').map(({ error }) => error)).toContain(
    'Closed with code 1011: Internal error encountered.',
  );
});

test("a bad key that looks like a weak model: the call goes on, and the trace has the provider's errors", async () => {
  gemini.key = 'another-key';
  const caller = await call();
  await caller.say('My dog is barking.');
  await caller.press('1123');
  const { path, slots, spoken, usesOf } = await caller.finished();
  expect([path.at(-1), slots.code, spoken.at(-1)]).toEqual(['thanks', '123', expect.stringMatching(/^Got/)]);
  for (const role of ['transcriber', 'classifier', 'voice'])
    expect(usesOf(role)[0].error).toContain('API key not valid');
});
