import { type Codec, decodeG711, FRAME_MS, lengthMs, SAMPLES_PER_MS } from '../../engine/g711.js';
import type { SentAudio, Tap } from '../speaking/playout.js';
import type { Frame } from './inbound.js';

/** The longest round trip through a carrier, a mobile network and a room. */
export const MAX_ECHO_DELAY_MS = 700;
/** The two clocks are only estimates of each other, so an echo can seem to come a little before its sound. */
const MIN_ECHO_DELAY_MS = -100;
/** As long as the longest turn outside dictation. */
const KEPT_MS = 20_000;
/** How much of the caller's audio is compared with ours, and how often: about 1.5 ms of work each time. */
export const STUDY_MS = 500;
/** Compared at 2 kHz, where most of a voice's energy lies. */
const DECIMATION = 4;
const POINTS_PER_MS = SAMPLES_PER_MS / DECIMATION;
/** Another voice reaches about 0.4 at its best delay, and an echo 0.6 or more. */
const MIN_CORRELATION = 0.55;
/** Sound this many times louder than its echo would be is the caller's own. */
const HEADROOM = 1.8;
/** Around the expected moment: jitter before it, and a room's ring after it. */
const SPREAD = { beforeMs: 160, afterMs: 60 };

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const LINEAR = { PCMU: decodeG711(EVERY_BYTE, 'PCMU'), PCMA: decodeG711(EVERY_BYTE, 'PCMA') };

/** The mean size of the samples. */
export function levelOf(audio: Uint8Array, codec: Codec): number {
  const linear = LINEAR[codec];
  let sum = 0;
  for (let index = 0; index < audio.length; index++) sum += Math.abs(linear[audio[index] ?? 0] ?? 0);
  return sum / (audio.length || 1);
}

/** Knows what the caller has lately been played, and learns how late and how loud it comes back, if it does. */
export class EchoGuard implements Tap {
  path: { delayMs: number; gain: number } | undefined;
  private pieces: SentAudio[] = [];
  private studiedAt = -Infinity;

  sent(piece: SentAudio): void {
    this.pieces.push(piece);
    while ((this.pieces[0]?.at ?? Infinity) < piece.at - KEPT_MS) this.pieces.shift();
  }

  cleared(now: number): void {
    while ((this.pieces.at(-1)?.at ?? -Infinity) >= now) this.pieces.pop();
    const last = this.pieces.pop();
    if (last)
      this.pieces.push({ ...last, audio: last.audio.subarray(0, Math.round((now - last.at) * SAMPLES_PER_MS)) });
  }

  /** What was played between two times. */
  between(from: number, to: number): SentAudio[] {
    return this.pieces.filter(({ at, audio }) => at < to && at + lengthMs(audio) > from);
  }

  /** Whether sound of this level is no more than our own voice coming back. */
  explains(at: number, level: number): boolean {
    if (!this.path) return false;
    const [from, to] = [at - this.path.delayMs - SPREAD.beforeMs, at - this.path.delayMs + SPREAD.afterMs + FRAME_MS];
    const enough = level / (this.path.gain * HEADROOM);
    return this.between(from, to).some((piece) => {
      const end = Math.min(piece.audio.length, (to - piece.at) * SAMPLES_PER_MS);
      const step = FRAME_MS * SAMPLES_PER_MS;
      for (let start = Math.max(0, Math.round((from - piece.at) * SAMPLES_PER_MS)); start < end; start += step) {
        if (levelOf(piece.audio.subarray(start, start + step), piece.codec) >= enough) return true;
      }
      return false;
    });
  }

  /** Looks for our own waveform in the caller's audio up to `until`. Returns true when it finds it. */
  study(frames: Frame[], until: number): boolean {
    if (Math.abs(until - this.studiedAt) < STUDY_MS) return false;
    const from = until - STUDY_MS;
    const [earliest, latest] = [from - MAX_ECHO_DELAY_MS, until - MIN_ECHO_DELAY_MS];
    const played = this.between(earliest, latest);
    if (played.length === 0) return false;
    this.studiedAt = until;
    const { shift, correlation } = bestMatch(waveform(frames, from, until), waveform(played, earliest, latest));
    if (correlation < MIN_CORRELATION) return false;
    const delayMs = MAX_ECHO_DELAY_MS - shift / POINTS_PER_MS;
    this.path = { delayMs, gain: sizeOf(frames, from, until) / sizeOf(played, from - delayMs, until - delayMs) };
    return true;
  }
}

/** The sum of the samples' sizes between two times. */
function sizeOf(frames: Frame[], from: number, to: number): number {
  return frames.reduce((sum, { at, audio, codec }) => {
    const [start, end] = [from, to].map((time) => Math.max(0, Math.round((time - at) * SAMPLES_PER_MS)));
    const part = audio.subarray(start, end);
    return sum + levelOf(part, codec) * part.length;
  }, 1);
}

/** Decimated, and with each few milliseconds brought to one size, so that no single loud vowel decides a match. */
function waveform(frames: Frame[], from: number, to: number): Float32Array {
  const points = new Float32Array(Math.round((to - from) * POINTS_PER_MS));
  for (const { at, audio, codec } of frames) {
    const linear = LINEAR[codec];
    const start = Math.round((at - from) * SAMPLES_PER_MS);
    const end = Math.min(audio.length, points.length * DECIMATION - start);
    for (let index = Math.max(0, -start); index < end; index++) {
      const point = Math.floor((start + index) / DECIMATION);
      points[point] = (points[point] ?? 0) + (linear[audio[index] ?? 0] ?? 0);
    }
  }
  const block = FRAME_MS * POINTS_PER_MS;
  const floor = points.reduce((most, point) => Math.max(most, Math.abs(point)), 1) / 20;
  for (let start = 0; start < points.length; start += block) {
    const part = points.subarray(start, start + block);
    const size = Math.max(floor, Math.hypot(...part) / Math.sqrt(block));
    part.set(part.map((point) => point / size));
  }
  return points;
}

/** Where in `long` the shape of `short` fits best, and how well, from 0 to 1. */
function bestMatch(short: Float32Array, long: Float32Array): { shift: number; correlation: number } {
  const energyOf = (points: Float32Array) => points.reduce((sum, point) => sum + point * point, 0);
  const shortEnergy = energyOf(short);
  let energy = energyOf(long.subarray(0, short.length));
  let best = { shift: 0, correlation: 0 };
  for (let shift = 0; shift + short.length < long.length; shift++) {
    let product = 0;
    for (let index = 0; index < short.length; index++) product += (short[index] ?? 0) * (long[shift + index] ?? 0);
    // A sliver of sound at one edge can match anything, so near silence counts as if it were a fair share.
    const correlation =
      Math.abs(product) / Math.sqrt(Math.max(shortEnergy, short.length / 2) * Math.max(energy, short.length / 2));
    if (correlation > best.correlation) best = { shift, correlation };
    energy += (long[shift + short.length] ?? 0) ** 2 - (long[shift] ?? 0) ** 2;
  }
  return best;
}
