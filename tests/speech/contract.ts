// What every voice and recogniser must do. clips.test.ts and hearing.test.ts run it, the second on models that it has loaded already.
import { EventEmitter, once } from 'node:events';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { joinSamples } from '../../adapters/audio/samples.js';
import { loadHostedEngines, probeSpeech } from '../../adapters/speech/hosted.js';
import type { Speech } from '../../adapters/speech/types.js';
import { speakAsCaller } from '../../cli/caller/script.js';
import { MODEL_APIS } from '../../cli/model-apis.js';
import { decodeG711 } from '../../engine/audio/g711.js';
import { startGemini } from '../stand-ins/gemini.js';
import { framesOf, menuOf, openChosenSpeech, setupFrom } from '../support/speech.js';

/** By the name that riff.yaml chooses it with. A stand-in does not listen, so `hears` tells it the next words. */
const STAND_INS = {
  offline: async () => ({ env: {}, refusals: [], hears() {}, close() {} }),
  async gemini() {
    const { env, refusals, live, close } = await startGemini();
    return { env, refusals, hears: (words) => live.hear(words), close };
  },
};

/** An API that is added to cli/ is tested too, and fails here until it has a stand-in. */
const enginesFor = (job) => ['offline', ...MODEL_APIS.flatMap((api) => (api[job] ? api.name.toLowerCase() : []))];
const choosing = (job, engine) => ({ speech: { voice: 'offline', recogniser: 'offline', [job]: engine } });

export function voiceContract() {
  const version = 'v1';
  const ahead = { version, lastAttempt: false };
  const live = { version, cache: true };

  describe.each(enginesFor('voice'))('any voice: %s', (engine) => {
    const settings = choosing('voice', engine);
    let service;
    let speech;
    beforeAll(async () => {
      service = await STAND_INS[engine]();
      speech = await openChosenSpeech({ env: service.env, settings });
    });
    afterEach(() => expect(service.refusals).toEqual([]));
    afterAll(() => Promise.all([speech.close(), service.close()]));

    test('renders a sentence once, and another process finds it in both wire formats', async () => {
      const sentence = { text: 'Welcome aboard.' };
      expect(await speech.clips.load([sentence], version)).toEqual([sentence]);
      const { use, ...first } = await speech.clips.prepare(sentence, ahead);
      expect(first).toEqual({ rendered: true, voice: speech.engines.voice, lengthMs: expect.any(Number) });
      expect(use?.role).toBe(engine === 'offline' ? undefined : 'voice');
      const { clips: other, close } = await openChosenSpeech({ env: service.env, settings, shared: speech.folder });
      onTestFinished(close);
      expect(other.peek(sentence, 'PCMU', version)).toBeUndefined();
      expect(await other.prepare(sentence, ahead)).toEqual({ ...first, rendered: false });
      const [mu, a] = ['PCMU', 'PCMA'].map((codec) => decodeG711(other.peek(sentence, codec, version), codec));
      expect(mu.length / 8).toBeCloseTo(first.lengthMs, -1);
      expect(Math.max(...mu)).toBeGreaterThan(5000);
      expect(Math.max(...mu.map((sample, index) => Math.abs(sample - a[index])))).toBeLessThanOrEqual(1024);
      const another = await openChosenSpeech({ settings: { speech: { offline_voice: 'slt' } }, shared: speech.folder });
      onTestFinished(another.close);
      expect(await another.clips.load([sentence], version)).toEqual([sentence]);
    });

    test("keeps a sentence with a caller's value nowhere", async () => {
      const { clips, blobs } = speech;
      const before = await blobs.list('clips');
      const sentence = { text: 'Your code is 4 7 1 1.' };
      const { audio, live: wasLive } = await clips.render(sentence, 'PCMA', live);
      expect([wasLive, audio.length > 8000]).toEqual([true, true]);
      expect(clips.peek(sentence, 'PCMA', version)).toBeUndefined();
      await expect(clips.prepare({ text: 'It is ⟦sealed:abc⟧.' }, ahead)).rejects.toThrow('sensitive');
      expect(await blobs.list('clips')).toEqual(before);
    });

    test.each([
      ['-o --help -voice', 500],
      ['🎉', 0],
      ['', 0],
      ['one, two, three, four '.repeat(23), 20_000],
    ])('takes "%.20s" as text', async (text, leastMs) => {
      const { audio, use } = await speech.clips.render({ text }, 'PCMU', live);
      expect([audio.length / 8 > leastMs, use?.error]).toEqual([true, undefined]);
    });

    test('refuses an endless sentence', () =>
      expect(speech.clips.render({ text: 'la '.repeat(2000) }, 'PCMU', live)).rejects.toThrow('limit of 5000'));

    test('is reported by riff doctor', async () => {
      const [{ status }] = await probeSpeech(setupFrom(settings, service.env));
      expect(status).toBe(engine === 'offline' ? 'off' : 'ok');
    });
  });
}

/** A hosted recogniser is tested bare, so that the offline one cannot cover for it. */
export function recogniserContract(offline: () => Speech) {
  const menu = menuOf('missions', 'news', 'weather');

  describe.each(enginesFor('recogniser'))('any recogniser: %s', (engine) => {
    let service;
    let setup;
    let recogniser;
    let told;
    const events = new EventEmitter();
    beforeEach(async () => {
      service = await STAND_INS[engine]();
      setup = setupFrom(choosing('recogniser', engine), service.env);
      const open = engine === 'offline' ? offline().recogniser : (await loadHostedEngines(setup)).recogniser.open;
      told = [];
      recogniser = open({
        onWords: (words) => told.push(words) && events.emit(words.kind, words),
        onFailed: (_id, message) => events.emit('error', new Error(message)),
        onModelUse() {},
      });
    });
    afterEach(async () => {
      recogniser.close();
      await service.close();
      expect(service.refusals).toEqual([]);
    });

    async function speak(id, words) {
      const spoken = words ? [await speakAsCaller(offline(), words)] : [];
      service.hears(words);
      recogniser.begin(id, menu);
      for (const frame of framesOf(joinSamples([...spoken, new Int16Array(1600)]))) recogniser.audio(id, frame);
    }
    const ask = async (kind, request) => (await Promise.all([once(events, kind), request()]))[0][0];
    const finish = (id) => ask('final', () => recogniser.end(id));
    const finals = () => told.filter(({ kind }) => kind === 'final').map(({ utterance, text }) => [utterance, text]);

    test('gives one final for each utterance, however often it is ended, and an empty one for silence', async () => {
      recogniser.expect(menu);
      await speak(1, 'weather');
      const [{ source }] = await Promise.all([finish(1), recogniser.end(1)]);
      await speak(2, '');
      await finish(2);
      expect(finals()).toEqual([
        [1, 'weather'],
        [2, ''],
      ]);
      expect(source).toBe(
        engine === 'offline'
          ? 'offline'
          : setup.apis.find((api) => api.name.toLowerCase() === engine).recogniser.defaultModel,
      );
    });

    test("an utterance that was acted on early gives its final to nobody, even if the caller's next has begun", async () => {
      await speak(1, 'missions');
      expect(await ask('interim', () => recogniser.pause(1, 1))).toMatchObject({ utterance: 1, text: 'missions' });
      recogniser.cancel(1);
      await speak(2, 'weather');
      await finish(2);
      expect(finals()).toEqual([[2, 'weather']]);
    });

    test('drops an utterance that has not ended when the next begins', async () => {
      await speak(1, 'missions');
      await ask('interim', () => recogniser.pause(1, 1));
      await speak(2, 'weather');
      recogniser.end(1);
      await finish(2);
      expect(finals()).toEqual([[2, 'weather']]);
    });

    test('is reported by riff doctor', async () => {
      const [, { status }] = await probeSpeech(setup);
      expect(status).toBe(engine === 'offline' ? 'off' : 'ok');
    });
  });
}
