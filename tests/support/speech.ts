import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { folderBlobs } from '../../adapters/blobs/folder.js';
import { silentLogger } from '../../adapters/logger.js';
import { loadHostedEngines } from '../../adapters/speech/hosted.js';
import { createSpeech } from '../../adapters/speech/speech.js';
import { openSpeechThreads } from '../../adapters/speech/threads/threads.js';
import { modelApisConfigShape, modelSetup } from '../../cli/model-apis.js';
import type { Expectation, Listen } from '../../engine/call/listening.js';
import { sharedSpeechThreads } from './speech-threads.js';

/** `settings` is part of a riff.yaml. */
export const setupFrom = (settings = {}, env = {}) => modelSetup(z.object(modelApisConfigShape).parse(settings), env);

/** Real speech threads over a scratch folder, which is both the blob store and every flow's folder. */
export function openSpeech({ settings = {}, shared = '', hosted = {} } = {}) {
  const folder = shared || mkdtempSync(join(tmpdir(), 'riff-speech-'));
  const blobs = folderBlobs(folder);
  const common = sharedSpeechThreads();
  const threads = common ?? openSpeechThreads({ recognisers: 1, logger: silentLogger });
  const parts = { hosted, threads, blobs, folderOf: () => folder, logger: silentLogger };
  const speech = createSpeech({ ...parts, settings: setupFrom(settings).settings.speech });
  async function close() {
    if (!common) await threads.close();
    if (!shared) rmSync(folder, { recursive: true, force: true });
  }
  return { ...speech, folder, blobs, close };
}

/** The same, with the hosted engines that `env` and `settings` choose. */
export const openChosenSpeech = async ({ env = {}, settings = {}, shared = '' } = {}) =>
  openSpeech({ settings, shared, hosted: await loadHostedEngines(setupFrom(settings, env)) });

export const listenFor = (expect: Expectation): Listen => ({
  language: 'en-US',
  timezone: 'UTC',
  expect,
  interrupts: [],
});

/** The options are on keys 1, 2 and so on. */
export const menuOf = (...names: string[]): Listen =>
  listenFor({
    kind: 'option',
    options: names.map((name, index) => ({ name, key: String(index + 1), aliases: [], examples: [] })),
  });

export function tones(hertz: number[], ms: number, rate = 8000): Int16Array {
  return Int16Array.from({ length: (ms * rate) / 1000 }, (_, index) =>
    hertz.reduce((sum, hz) => sum + 8000 * Math.sin((2 * Math.PI * hz * index) / rate), 0),
  );
}

/** The amplitude of one frequency in 8 kHz samples. */
export function amplitudeAt(samples: Int16Array, hz: number): number {
  let [real, imaginary] = [0, 0];
  samples.forEach((sample, index) => {
    real += sample * Math.cos((2 * Math.PI * hz * index) / 8000);
    imaginary += sample * Math.sin((2 * Math.PI * hz * index) / 8000);
  });
  return (2 * Math.hypot(real, imaginary)) / samples.length;
}

export function framesOf(samples: Int16Array): Int16Array[] {
  return Array.from({ length: Math.ceil(samples.length / 160) }, (_, at) => samples.subarray(at * 160, at * 160 + 160));
}
