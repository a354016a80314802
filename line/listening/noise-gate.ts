import { decodeG711, FRAME_MS, lengthMs, SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import type { VoiceWindow } from '../../engine/call/listening.js';
import type { Output } from '../output.js';
import { type EchoDetector, levelOf, SEARCH_MS } from './echo.js';
import type { Frame } from './jitter-buffer.js';

/** Mean sample sizes. The least is about -60 dBFS, under any voice; a line noisier than the most is always looked at. */
const LEAST_LEVEL = 24;
const MOST_LEVEL = 300;
/** The noise floor falls at once and rises by this much a frame, doubling in 3 s: too slowly for speech to lift it. */
const FLOOR_RISE = 1.005;
/** The detector needs some quiet on each side of a sound. */
const BEFORE_MS = 100;
const AFTER_MS = 300;
/** Audio kept behind the detector, for the start of an utterance and the search for echo, and the most kept for a slow one. */
const KEPT_MS = 2_000;
const MAX_FRAMES = 1_500;
/** Less sound than this could be matched with anything. */
const MIN_SEARCHED_MS = 140;

interface HeardFrame extends Frame {
  endsAt: number;
  loud: boolean;
}

/** The caller's recent audio. Only sound that is neither noise nor echo goes to the detector, which costs 2% of a core. */
export class NoiseGate {
  private frames: HeardFrame[] = [];
  private floor = LEAST_LEVEL / 2;
  private lastSoundAt = -Infinity;
  private fedUntil = -Infinity;
  private judgedUntil = -Infinity;

  constructor(
    private readonly output: Output,
    private readonly echo: EchoDetector,
  ) {}

  /** Whether the detector has yet to answer for audio that it was given. */
  get behind(): boolean {
    return this.fedUntil - this.judgedUntil > 100;
  }

  /** `inUtterance`: the detector must hear silence too, to end the utterance. Returns true when the line was found to echo. */
  hear({ at, audio, codec }: Frame, inUtterance: boolean): boolean {
    const step = FRAME_MS * SAMPLES_PER_MS;
    let sound = false;
    for (let start = 0; start < audio.length; start += step) {
      const part = audio.length <= step ? audio : audio.subarray(start, start + step);
      const frame = this.keep(at + start / SAMPLES_PER_MS, part, codec);
      if (!this.isOwn(frame)) continue;
      sound = true;
      this.lastSoundAt = frame.endsAt;
    }
    const until = at + lengthMs(audio);
    if (inUtterance || at < this.lastSoundAt + AFTER_MS) {
      const from = Math.max(this.fedUntil, at - BEFORE_MS, this.frames[0]?.at ?? at);
      if (from > this.fedUntil && !this.behind) this.judgedUntil = from;
      if (from < until) this.output.request({ type: 'detect', samples: this.samples(from, until), at: from });
      this.fedUntil = Math.max(this.fedUntil, until);
    }
    const keepFrom = (this.behind ? this.judgedUntil : until) - KEPT_MS;
    while ((this.frames[0]?.endsAt ?? Infinity) < keepFrom || this.frames.length > MAX_FRAMES) this.frames.shift();
    const worthSearch = (sound || inUtterance) && this.echo.searchIsDue(until);
    return (
      worthSearch &&
      this.ownSoundMs(until - SEARCH_MS, until) >= MIN_SEARCHED_MS &&
      this.echo.search(this.frames, until)
    );
  }

  /** Whether the window holds the caller's own speech. */
  judge({ at, durationMs, speech }: VoiceWindow): boolean {
    this.judgedUntil = at + durationMs;
    if (!speech || !this.echo.path) return speech;
    const frames = this.between(at, at + durationMs);
    return frames.some((frame) => this.isOwn(frame)) || !frames.some((frame) => this.echo.explains(frame));
  }

  /** How much sound between two times is not echo. */
  ownSoundMs(from: number, to: number): number {
    return this.between(from, to).filter((frame) => this.isOwn(frame)).length * FRAME_MS;
  }

  /** Silence stands in for audio that never came or is no longer kept. */
  samples(from: number, to: number): Int16Array {
    const samples = new Int16Array(Math.max(0, Math.round((to - from) * SAMPLES_PER_MS)));
    for (let index = this.frames.length - 1; index >= 0; index--) {
      const frame = this.frames[index];
      if (!frame || frame.endsAt <= from) break;
      const place = Math.round((frame.at - from) * SAMPLES_PER_MS);
      if (place >= samples.length) continue;
      const part = frame.audio.subarray(Math.max(0, -place), samples.length - place);
      samples.set(decodeG711(part, frame.codec), Math.max(0, place));
    }
    return samples;
  }

  /** Audio from now on is timed on another footing. */
  reset(): void {
    this.frames = [];
    this.lastSoundAt = -Infinity;
    this.fedUntil = -Infinity;
    this.judgedUntil = -Infinity;
  }

  private between(from: number, to: number): HeardFrame[] {
    return this.frames.filter(({ at, endsAt }) => endsAt > from && at < to);
  }

  private isOwn(frame: HeardFrame): boolean {
    return frame.loud && !this.echo.explains(frame);
  }

  private keep(at: number, audio: Uint8Array, codec: Frame['codec']): HeardFrame {
    const level = levelOf(audio, codec);
    this.floor = Math.max(LEAST_LEVEL / 2, Math.min(level, this.floor * FLOOR_RISE));
    const loud = level > Math.min(MOST_LEVEL, this.floor * 2);
    const frame = { at, audio, codec, endsAt: at + lengthMs(audio), loud };
    this.frames.push(frame);
    return frame;
  }
}
