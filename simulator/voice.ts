import { crc32 } from 'node:zlib';
import { knownSpeech } from '../engine/analysis/known-speech.js';
import { encodeG711, FRAME_MS, LINE_RATE, SAMPLES_PER_MS } from '../engine/audio/g711.js';
import type { CallStart } from '../engine/call/state.js';
import type { Plan } from '../engine/plan/plan.js';
import { splitSentences } from '../engine/wording/sentences.js';

/** About the pace of the offline voice. */
export const speakingMs = (text: string): number => Math.ceil((300 + 65 * text.length) / FRAME_MS) * FRAME_MS;

const FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS;
/** Eight whole cycles to a frame. */
const TONE = encodeG711(
  Int16Array.from({ length: FRAME_SAMPLES }, (_, index) => 3_000 * Math.sin((2 * Math.PI * 400 * index) / LINE_RATE)),
  'PCMU',
);
/** Each frame opens with its sentence's hash and its own number, a hex digit to a sample, all but inaudible. */
const HASH_DIGITS = 8;
const NUMBER_DIGITS = 4;
const QUIET = 0xf0;
/** A few megabytes. */
const MAX_KEPT_CLIPS = 300;

const clips = new Map<string, Uint8Array>();
const prerendered = new WeakMap<Plan, Set<string>>();

function stamp(audio: Uint8Array, at: number, digits: number, value: number): void {
  for (let digit = 0; digit < digits; digit++) audio[at + digit] = QUIET | ((value >>> (4 * digit)) & 0xf);
}

const unstamp = (audio: Uint8Array, at: number, digits: number): number =>
  audio.subarray(at, at + digits).reduceRight((value, byte) => value * 16 + (byte & 0xf), 0);

function render(text: string): Uint8Array {
  const audio = new Uint8Array(speakingMs(text) * SAMPLES_PER_MS);
  const frame = TONE.slice();
  stamp(frame, 0, HASH_DIGITS, crc32(text));
  for (let number = 0; number * FRAME_SAMPLES < audio.length; number++) {
    stamp(frame, HASH_DIGITS, NUMBER_DIGITS, number);
    audio.set(frame, number * FRAME_SAMPLES);
  }
  return audio;
}

/** Stands in for the voice, with audio from which a far end can tell exactly what it was played. */
export class SimulatedVoice {
  private readonly texts = new Map<number, string>();
  private readonly known: Set<string>;
  private readonly content: Set<string>;

  constructor({ plan, config, content }: CallStart) {
    this.known = prerendered.get(plan) ?? new Set(knownSpeech(plan, config).sentences.map(({ text }) => text));
    prerendered.set(plan, this.known);
    this.content = new Set(Object.values(content).flatMap(({ text }) => splitSentences(text)));
  }

  /** Only what pre-flow would have rendered. */
  peek(text: string): Uint8Array | undefined {
    return this.known.has(text) || this.content.has(text) ? this.render(text) : undefined;
  }

  render(text: string): Uint8Array {
    this.texts.set(crc32(text), text);
    if (clips.size >= MAX_KEPT_CLIPS) clips.clear();
    const audio = clips.get(text) ?? render(text);
    clips.set(text, audio);
    return audio;
  }

  /** Which sentence some audio is from, and how far into it. */
  identify(audio: Uint8Array): { text: string | undefined; fromMs: number } {
    const text = this.texts.get(unstamp(audio, 0, HASH_DIGITS));
    return { text, fromMs: unstamp(audio, HASH_DIGITS, NUMBER_DIGITS) * FRAME_MS };
  }
}
