import { LINE_RATE, SAMPLES_PER_MS } from '../../../engine/audio/g711.js';
import { resample } from '../../audio/resample.js';
import { joinSamples, toFloat, toInt16, trimQuiet } from '../../audio/samples.js';
import { readWav, readWavFile } from '../../audio/wav.js';
import { type Clip, clipOf } from '../clip.js';
import { loadFlite } from '../offline/flite.js';
import { speakable } from '../offline/speakable.js';
import type { OfflineSpeech } from '../types.js';
import { serve } from './serve.js';

/** 40 dB under the loudest part. */
const QUIET_SHARE = 0.01;
/** Silence before a reply is delay, as far as the caller can tell. */
const LEAD_MS = 20;
/** Clips play back to back, so each carries the pause that follows its sentence. */
const TAIL_MS = 200;
/** Flite's time and memory grow faster than its text, so a long sentence is rendered in parts. */
const PART = /\S.{0,298}[,;:.?!](?= |$)|\S.{0,299}(?= |$)|\S{1,300}/g;

function evenlyPadded(samples: Int16Array): Clip {
  const spoken = trimQuiet(samples, QUIET_SHARE, LEAD_MS * SAMPLES_PER_MS);
  return clipOf(joinSamples([spoken, new Int16Array(TAIL_MS * SAMPLES_PER_MS)]));
}

const tasksWith = (flite: Awaited<ReturnType<typeof loadFlite>>) => ({
  async speak({ text, voice, speed = 1 }: OfflineSpeech): Promise<Clip> {
    const plain = speakable(text);
    const parts = (plain.length <= 300 ? [plain] : (plain.match(PART) ?? [])).filter((part) => /[a-z\d]/i.test(part));
    const samples = joinSamples(await Promise.all(parts.map((part) => readWav(flite(part, voice)))));
    return evenlyPadded(toInt16(await resample(toFloat(samples), Math.round(LINE_RATE * speed), LINE_RATE)));
  },

  /** A hosted voice's reply: a WAV file, or bare 16-bit samples at `rate`. */
  async convert({ bytes, rate }: { bytes: Uint8Array; rate?: number | undefined }): Promise<Clip> {
    if (!rate) return evenlyPadded(await readWav(bytes));
    const samples = new Int16Array(bytes.slice(0, bytes.length - (bytes.length % 2)).buffer);
    return evenlyPadded(toInt16(await resample(toFloat(samples), rate, LINE_RATE)));
  },

  /** An author's recording keeps its own pauses. */
  async readRecording({ path, name }: { path: string; name: string }): Promise<Clip> {
    return clipOf(await readWavFile(path, name));
  },
});

export type VoiceTasks = ReturnType<typeof tasksWith>;
export default serve(async () => tasksWith(await loadFlite()));
