import { afterAll, beforeAll, expect, test } from 'vitest';
import { inboundCallId } from '../../adapters/carriers/carrier.js';
import { speakAsCaller } from '../../cli/caller/script.js';
import { fold } from '../../engine/protocol/fold.js';
import { startGemini } from '../stand-ins/gemini.js';
import { startTelnyx } from '../stand-ins/telnyx.js';
import { browserCaller, eventually, finishedCall } from '../support/calls.js';
import { startStack } from '../support/stack.js';

let stack;
let telnyx;
let gemini;

beforeAll(async () => {
  [telnyx, gemini] = await Promise.all([startTelnyx(), startGemini()]);
  stack = await startStack({ flows: ['flows/space-channel'], env: { ...telnyx.env, ...gemini.env } });
  telnyx.sendTo(stack.url);
});
afterAll(async () => {
  await telnyx?.stop();
  await stack?.stop();
  await gemini?.close();
});

test('one script of words and keys takes the same path on phone and browser, with no language-model request', async () => {
  const words = await speakAsCaller(await stack.context.speech(), 'space weather');
  gemini.live.hear('space weather', 'space weather');

  async function follow(id: string, caller) {
    const reach = (visit: string) =>
      eventually(async () => expect(fold(await stack.gateway.control.record(id)).state.visit.id).toBe(visit));
    await reach('menu#1');
    await caller.speak(words);
    await reach('briefing#1');
    caller.press('1');
    await reach('briefing#2');
    caller.press('9');
    return finishedCall(stack, id);
  }
  const leg = telnyx.callIn();
  const browser = await browserCaller([stack.url], 'space-channel', { microphone: true });
  const calls = await Promise.all([follow(inboundCallId(leg.id), leg), follow(browser.id, browser.line)]);

  for (const { path, outcome, eventsOf } of calls) {
    expect(path).toEqual(['greeting', 'menu', 'briefing', 'menu', 'briefing', 'sign_off']);
    expect(outcome).toBe('completed');
    expect(eventsOf('slot_write').map((write) => write.new)).toEqual(['space_weather', 'launches']);
    expect(eventsOf('transcription')).toMatchObject([{ source: expect.stringContaining('gemini') }]);
  }
  expect(leg.ending.by).toBe('riff');
  expect(gemini.asked('speech').length).toBeGreaterThan(0);
  expect([...gemini.asked('verdict'), ...gemini.asked('talk'), ...gemini.refusals, ...telnyx.violations]).toEqual([]);
});
