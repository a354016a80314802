import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { writeWav } from '../../adapters/audio/wav.js';
import { probeSpeech } from '../../adapters/speech/hosted.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import { startGemini } from '../stand-ins/gemini.js';
import { SPOKEN_MS_PER_CHARACTER, VOICE_HZ } from '../stand-ins/models/gemini-http.js';
import { amplitudeAt, openChosenSpeech, openSpeech, setupFrom, tones } from '../support/speech.js';
import { voiceContract } from './contract.js';

const version = 'v1';
const ahead = { version, lastAttempt: false };
const live = { version, cache: true };

function open(options) {
  const speech = openSpeech(options);
  onTestFinished(speech.close);
  return speech;
}

async function openChosen(options) {
  const speech = await openChosenSpeech(options);
  onTestFinished(speech.close);
  return speech;
}

voiceContract();

describe('the offline voice', () => {
  const { clips, folder, close } = openSpeech();
  afterAll(close);

  test("stores a clip under the key that earlier releases gave it, which is its voice's alone", () => {
    expect(clips.keysOf('Welcome aboard.')).toEqual([
      'clips/a1/a1bdd4dd66bdd170d55ad7b7ed9fb584ab6411ce69210d1975598d4013f81734.clip',
    ]);
    const another = open({ settings: { speech: { offline_voice: 'slt' } } }).clips;
    expect(another.keysOf('Welcome aboard.')).not.toContain(clips.keysOf('Welcome aboard.')[0]);
  });

  test('never plays a damaged clip, and prepares it again', async () => {
    const { clips, blobs, folder } = open();
    for (const text of ['Goodbye.', 'Hello.']) await clips.prepare({ text }, ahead);
    const [[key], [otherKey]] = [clips.keysOf('Goodbye.'), clips.keysOf('Hello.')];
    const whole = await blobs.get(key);
    const unchecksummed = Buffer.concat([Buffer.from('RCL1'), whole.subarray(4, -64)]);
    const overwritten = (file, fill) => Buffer.from(file).fill(fill, 1000, 1200);
    await blobs.put(key, unchecksummed);
    expect(await clips.prepare({ text: 'Goodbye.' }, ahead)).toMatchObject({ rendered: false });

    const gateway = open({ shared: folder });
    for (const damaged of [
      whole.subarray(0, 1000),
      overwritten(whole, 0),
      await blobs.get(otherKey),
      unchecksummed.subarray(0, 1000),
      overwritten(unchecksummed, 0),
      overwritten(unchecksummed, 0xff),
    ]) {
      await blobs.put(key, damaged);
      expect(await gateway.clips.render({ text: 'Goodbye.' }, 'PCMU', live)).toMatchObject({ live: true });
      expect(await clips.prepare({ text: 'Goodbye.' }, ahead)).toMatchObject({ rendered: true });
      expect((await blobs.get(key)).equals(whole)).toBe(true);
    }
  });

  test('still speaks when the store is down, or never answers', async () => {
    const { clips, blobs } = open();
    for (const get of [() => Promise.reject(new Error('down')), () => new Promise(() => {})]) {
      blobs.get = get;
      expect(await clips.render({ text: 'Hello.' }, 'PCMU', live)).toMatchObject({ live: true });
    }
  });

  test('holds no more than its memory allows, and reads the rest from the store', async () => {
    const { clips } = open({ settings: { speech: { clip_memory_mb: 0.025 } } });
    const sentences = ['Monday.', 'Tuesday.', 'Wednesday.'].map((text) => ({ text }));
    for (const sentence of sentences) await clips.prepare(sentence, ahead);
    expect(clips.peek(sentences[0], 'PCMU', version)).toBeUndefined();
    expect(clips.peek(sentences[2], 'PCMU', version)).toBeDefined();
    expect(await clips.render(sentences[0], 'PCMU', live)).toMatchObject({ live: false });
  });

  test("plays an author's recording, and speaks its caption if the file is broken", async () => {
    writeFileSync(join(folder, 'jingle.wav'), writeWav([tones([880], 500, 44_100), tones([880], 500, 44_100)], 44_100));
    const jingle = { text: 'Welcome aboard.', file: 'jingle.wav' };
    expect(await clips.prepare(jingle, ahead)).toMatchObject({ voice: 'recording', lengthMs: 500 });
    expect(amplitudeAt(decodeG711(clips.peek(jingle, 'PCMA', version), 'PCMA'), 880)).toBeGreaterThan(7500);
    writeFileSync(join(folder, 'jingle.wav'), 'not audio');
    await expect(clips.prepare(jingle, { ...ahead, version: 'v2' })).rejects.toThrow('jingle.wav cannot be read');
    expect(await clips.render(jingle, 'PCMU', { ...live, version: 'v2' })).toMatchObject({ live: true });
  });
});

describe("Gemini's voice", () => {
  const sentence = { text: 'Thank you for calling.' };
  const spokenMs = sentence.text.length * SPOKEN_MS_PER_CHARACTER;
  let gemini;
  beforeEach(async () => {
    gemini = await startGemini();
  });
  afterEach(async () => {
    await gemini.close();
    expect(gemini.refusals).toEqual([]);
  });

  test.each([
    ['a WAV', {}, {}],
    ['bare samples', { audio: 'pcm' }, { models: { voice: 'gemini-3.1-flash-tts-preview' } }],
  ])('turns %s into a clip, and is asked once', async (_name, reply, settings) => {
    gemini.next('speech', reply);
    const { clips } = await openChosen({ env: gemini.env, settings });
    const [first] = await Promise.all([clips.prepare(sentence, ahead), clips.prepare(sentence, ahead)]);
    expect(first).toMatchObject({ rendered: true, lengthMs: spokenMs + 200, use: { role: 'voice' } });
    const samples = decodeG711(clips.peek(sentence, 'PCMU', version), 'PCMU');
    expect(amplitudeAt(samples.subarray(0, spokenMs * 8), VOICE_HZ)).toBeGreaterThan(7500);
    expect(await clips.prepare(sentence, ahead)).toMatchObject({ rendered: false });
    expect(gemini.requests).toHaveLength(1);
  });

  test('retries an empty or cut render, and never caches one', async () => {
    const { clips, blobs } = await openChosen({ env: gemini.env });
    gemini.next('speech', { audio: 'empty', ends: 'other' }, { audio: 'cut' }, { audio: 'short' });
    await expect(clips.prepare(sentence, ahead)).rejects.toThrow('too short');
    expect(await blobs.list('clips')).toEqual([]);
    gemini.next('speech', { audio: 'empty' }, { ends: 'other' });
    expect(await clips.prepare(sentence, ahead)).toMatchObject({ lengthMs: spokenMs + 200 });
    expect(gemini.requests).toHaveLength(6);
  });

  test('a bad key that looks like a weak model: the offline voice stands in until the key works', async () => {
    const env = { ...gemini.env, GEMINI_API_KEY: 'a-revoked-key' };
    const broken = await openChosen({ env });
    const prepared = await broken.clips.prepare(sentence, ahead);
    expect(prepared).toMatchObject({
      voice: 'flite/rms',
      problem: expect.stringMatching(/API_KEY_INVALID.*GEMINI_API_KEY/),
    });
    expect(await (await openChosen({ env, shared: broken.folder })).clips.load([sentence], version)).toEqual([]);
    const failure = {
      status: 'failed',
      detail: expect.stringContaining('API key not valid'),
      fix: expect.stringContaining('GEMINI_API_KEY'),
    };
    expect(await probeSpeech(setupFrom({}, env))).toMatchObject([failure, failure]);

    expect(await probeSpeech(setupFrom({}, gemini.env))).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
    const mended = await openChosen({ env: gemini.env, shared: broken.folder });
    expect(await mended.clips.prepare(sentence, ahead)).toMatchObject({ rendered: true, lengthMs: spokenMs + 200 });
  });

  test('made, but never played: a live sentence with no audio is spoken offline, with the reason', async () => {
    gemini.onSpeech = () => ({ audio: 'empty' });
    const { audio, use } = await (await openChosen({ env: gemini.env })).clips.render(sentence, 'PCMU', live);
    expect(audio.length).toBeGreaterThan(8000);
    expect(use.error).toMatch(/empty|deadline/);
  });

  test('is left alone after it has kept one caller waiting', async () => {
    gemini.onSpeech = () => ({ hang: true });
    const { clips } = await openChosen({ env: gemini.env });
    for (const text of ['First.', 'Second.']) {
      expect((await clips.render({ text }, 'PCMU', live)).use.error).toContain('deadline');
    }
    expect(gemini.requests.map(({ text }) => text)).not.toContain('Second.');
  });

  test("takes no command from a caller's words, and its style apart from them", async () => {
    const { clips } = await openChosen({ env: gemini.env, settings: { speech: { style: 'calm' } } });
    const { use } = await clips.prepare({ text: 'Hello <laugh> there.' }, ahead);
    expect(gemini.requests[0].body.contents[0].parts).toEqual([
      { text: 'Hello  laugh  there.', speechMetadata: { style: 'calm' } },
    ]);
    expect(use.cost_usd).toBeGreaterThan(0);
  });

  test('is used only with a key, and says so if demanded without one', async () => {
    expect((await openChosen({})).engines).toEqual({ voice: 'flite/rms', recogniser: 'offline' });
    expect(await probeSpeech(setupFrom())).toMatchObject([{ status: 'off' }, { status: 'off' }]);
    await expect(openChosen({ settings: { speech: { voice: 'gemini' } } })).rejects.toThrow('set GEMINI_API_KEY');
    await expect(openChosen({ settings: { models: { voice: 'groq/tts' } } })).rejects.toThrow('must be a Gemini model');
    const local = await openChosen({
      env: gemini.env,
      settings: { speech: { recogniser: 'offline', gemini_voice: 'Puck' } },
    });
    expect(local.engines).toEqual({ voice: 'gemini-3.8-flash-lite-tts/Puck', recogniser: 'offline' });
  });

  test('stores a clip under the key that earlier releases gave it', async () => {
    const { clips } = await openChosen({ env: gemini.env, settings: { speech: { style: 'calm' } } });
    expect(clips.keysOf('Welcome aboard.')[0]).toBe(
      'clips/da/da570eb4df38c80fc09fe27c62d1eca8d51b2154634f7342d5a20aac05ec472c.clip',
    );
  });
});
