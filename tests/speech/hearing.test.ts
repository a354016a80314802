import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { joinSamples } from '../../adapters/audio/samples.js';
import { writeWav } from '../../adapters/audio/wav.js';
import { withFallback } from '../../adapters/speech/fallback.js';
import { loadHostedEngines } from '../../adapters/speech/hosted.js';
import { speakAsCaller } from '../../cli/caller/script.js';
import { SURE_CONFIDENCE } from '../../engine/understanding/confidence.js';
import { understand } from '../../engine/understanding/understand.js';
import { startGemini } from '../stand-ins/gemini.js';
import { framesOf, listenFor, menuOf, openSpeech, setupFrom, tones } from '../support/speech.js';
import { recogniserContract } from './contract.js';

const menu = menuOf('launches', 'news', 'weather', 'missions', 'network', 'radio', 'stock news', 'stop');
const silence = (ms) => new Int16Array(ms * 8);
let gemini;
let speech;

beforeAll(async () => {
  gemini = await startGemini();
  speech = openSpeech();
  await speech.warm();
});
afterAll(() => Promise.all([speech.close(), gemini.close()]));

async function meaningOf(samples, listen = menu) {
  return understand(listen, { kind: 'speech', ...(await speech.recognise(samples, listen)) }, 0);
}

recogniserContract(() => speech);

describe('the offline recogniser', () => {
  test.each([
    ['launches', 'launches'],
    ['weather', 'weather'],
    ['four', 'missions'],
    ['eight', 'stop'],
    ['I want the news', 'news'],
    ['Not news, the weather.', 'weather'],
  ])('routes a spoken "%s"', async (words, name) => {
    expect(await meaningOf(await speakAsCaller(speech, words))).toMatchObject({ kind: 'option', name });
  });

  test.each(['zero', 'hello', 'uh huh', 'pizza', 'stop news', 'one, two, three'])(
    'does not route "%s"',
    async (words) => {
      expect((await meaningOf(await speakAsCaller(speech, words))).kind).not.toBe('option');
    },
  );

  test.each([
    ["help I can't breathe", 'interrupt'],
    ['my wife has had chest pain since this morning', 'interrupt'],
    ['no chest pain', 'unsure'],
    ['I have back pain', 'words'],
    ["I can't believe it", 'words'],
  ])('with an urgent interrupt, takes "%s" as %s', async (words, kind) => {
    const interrupts = [{ name: 'emergency', aliases: ['chest pain', "I can't breathe"], examples: [], urgent: true }];
    const listen = { ...listenFor({ kind: 'open' }), interrupts };
    expect((await meaningOf(await speakAsCaller(speech, words), listen)).kind).toBe(kind);
  });

  test('hears a quiet caller on a noisy line, from a file', async () => {
    const spoken = joinSamples([silence(300), await speakAsCaller(speech, 'radio')]);
    const path = join(speech.folder, 'quiet.wav');
    writeFileSync(path, writeWav([spoken.map((sample, index) => sample / 10 + ((index * index * 7919) % 61) - 30)]));
    const { text, confidence } = await speech.recogniseFile(path, menu);
    expect([text, confidence >= SURE_CONFIDENCE]).toEqual(['radio', true]);
  });

  test('makes no words of silence or a keypad tone', async () => {
    for (const samples of [silence(0), silence(1000), tones([697, 1209], 300)]) {
      expect(await speech.recognise(samples, menu)).toEqual({ text: '' });
    }
  });

  test('dictates, and does not bend the words toward an interrupt', async () => {
    const listen = { ...listenFor({ kind: 'open' }), interrupts: [{ name: 'goodbye', aliases: [], examples: [] }] };
    const { text } = await speech.recognise(await speakAsCaller(speech, 'Good morning.'), listen);
    expect(text).toMatch(/good morning/i);
  });

  test('transcribes a long channel with its times, in pieces of any size', async () => {
    const [first, second] = await Promise.all(
      ['The water is very cold.', 'Please send help today.'].map((text) => speakAsCaller(speech, text)),
    );
    // The first utterance lies across the join between two blocks.
    const channel = joinSamples([silence(9500), first, silence(40_000), second]);
    const onProgress = vi.fn();
    const spans = await speech.transcribe([channel.subarray(0, 777), channel.subarray(777)], { onProgress });
    expect(spans.map(({ text }) => text.toLowerCase())).toEqual(['the water is very cold.', 'please send help today.']);
    expect(Math.abs(spans[0].startMs - 9500)).toBeLessThan(300);
    expect(Math.abs(spans[1].endMs - channel.length / 8)).toBeLessThan(300);
    expect(onProgress.mock.calls.length).toBeGreaterThan(4);
  });
});

test('the detector finds speech and not a tone, on the clock that it is given', async () => {
  const spoken = await speakAsCaller(speech, 'weather');
  const frames = framesOf(joinSamples([tones([440], 400), silence(400), spoken, silence(200)]));
  const windows = [];
  const detector = speech.detector((window) => windows.push(window));
  for (const [index, frame] of frames.entries()) detector.feed(frame, 10_000 + 20 * index);
  await vi.waitUntil(() => windows.length >= (frames.length * 20) / 32 - 2, { timeout: 60_000 });
  const voiced = windows.filter(({ speech }) => speech).map(({ at }) => at - 10_800);
  expect(Math.abs(voiced[0])).toBeLessThan(150);
  expect(Math.abs(voiced.at(-1) - (spoken.length / 8 - 200))).toBeLessThan(150);
});

test('call lifetime tied to a provider socket: when it closes in mid-word, the whole word is heard offline', async () => {
  gemini.live.hear({ fault: { at: 'middle', close: [1011, 'Internal error encountered.'] } });
  const [onWords, onModelUse] = [vi.fn(), vi.fn()];
  const hosted = await loadHostedEngines(setupFrom({}, gemini.env));
  const recogniser = withFallback(
    hosted.recogniser.open,
    speech.recogniser,
  )({ onWords, onModelUse, onFailed: vi.fn() });
  const frames = framesOf(await speakAsCaller(speech, 'missions'));
  recogniser.begin(1, menu);
  for (const frame of frames.slice(0, 21)) recogniser.audio(1, frame);
  await once(gemini.live, 'closed');
  for (const frame of frames.slice(21)) recogniser.audio(1, frame);
  recogniser.end(1);
  await vi.waitUntil(() => onWords.mock.calls.length, { timeout: 60_000 });
  recogniser.close();
  expect(onWords.mock.calls).toMatchObject([[{ utterance: 1, kind: 'final', text: 'missions', source: 'offline' }]]);
  expect(onModelUse.mock.calls).toMatchObject([[{ error: 'Closed with code 1011: Internal error encountered.' }]]);
});
