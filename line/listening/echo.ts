import FFT from 'fft.js';
import { type Codec, decodeG711, FRAME_MS, lengthMs, SAMPLES_PER_MS } from '../../engine/audio/g711.js';
import type { SentAudio, Tap } from '../speaking/playout.js';
import type { Frame } from './jitter-buffer.js';

/** The longest round trip through a carrier, a mobile network and a room. */
export const MAX_ECHO_DELAY_MS = 700;
/** The two clocks are only estimates of each other, so an echo can seem to come a little before its sound. */
const MIN_ECHO_DELAY_MS = -100;
/** As long as the longest utterance outside dictation. */
const KEPT_MS = 20_000;
/** How much of the caller's audio is compared with ours, and how often: about a millisecond of work each time. */
export const SEARCH_MS = 500;
/** A line that echoes does so from its first prompt, and must be found out before its first word is taken for an answer. */
const EARLY_SEARCHES = { count: 6, everyMs: 160 };
/** Compared at 4 kHz, over the band that every phone line carries. */
const DECIMATION = 2;
const POINTS_PER_MS = SAMPLES_PER_MS / DECIMATION;
const BAND_HZ = { from: 300, to: 1_800 };
const FFT_SIZE = 8_192;
/** How far the best delay must stand above the rest. Other voices reach 3 as a rule and 8 at worst, and an echo about 20. */
const MIN_PROMINENCE = 12;
/** A short sound raises all the delays around one, so the best must stand above its neighbours too. */
const NEIGHBOURS = { fromMs: 2, toMs: 60 };
/** Sound this many times louder than its echo would be is the caller's own. */
const HEADROOM = 2;
/** Around the expected moment: jitter before it, and a room's ring after it. */
const SPREAD = { beforeMs: 160, afterMs: 60 };

const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const LINEAR = { PCMU: decodeG711(EVERY_BYTE, 'PCMU'), PCMA: decodeG711(EVERY_BYTE, 'PCMA') };

let fft: FFT | undefined;

/** The mean size of the samples. */
export function levelOf(audio: Uint8Array, codec: Codec): number {
  const linear = LINEAR[codec];
  let sum = 0;
  for (let index = 0; index < audio.length; index++) sum += Math.abs(linear[audio[index] ?? 0] ?? 0);
  return sum / (audio.length || 1);
}

/** The same for the band of vowels, around 800 Hz, which lines and rooms pass most evenly. */
function vowelLevelOf(audio: Uint8Array, codec: Codec): number {
  const linear = LINEAR[codec];
  const at = (index: number) => linear[audio[index] ?? 0] ?? 0;
  let sum = 0;
  for (let index = 6; index < audio.length; index += 2) {
    sum += Math.abs(at(index) + at(index - 1) + at(index - 2) - at(index - 4) - at(index - 5) - at(index - 6));
  }
  return sum / (audio.length || 1);
}

/** Knows what the caller has lately been played, and learns how late and how loud it comes back, if it does. */
export class EchoDetector implements Tap {
  path: { delayMs: number; gain: number } | undefined;
  private pieces: SentAudio[] = [];
  private searchedAt = -Infinity;
  private searches = 0;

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

  /** Whether a frame is no more than our own voice coming back. */
  explains({ at, audio, codec }: Frame): boolean {
    if (!this.path) return false;
    const [from, to] = [at - this.path.delayMs - SPREAD.beforeMs, at - this.path.delayMs + SPREAD.afterMs + FRAME_MS];
    const enough = vowelLevelOf(audio, codec) / (this.path.gain * HEADROOM);
    return this.between(from, to).some((piece) => {
      const end = Math.min(piece.audio.length, (to - piece.at) * SAMPLES_PER_MS);
      const step = FRAME_MS * SAMPLES_PER_MS;
      for (let start = Math.max(0, Math.round((from - piece.at) * SAMPLES_PER_MS)); start < end; start += step) {
        if (vowelLevelOf(piece.audio.subarray(start, start + step), piece.codec) >= enough) return true;
      }
      return false;
    });
  }

  searchIsDue(until: number): boolean {
    const everyMs = this.searches < EARLY_SEARCHES.count && !this.path ? EARLY_SEARCHES.everyMs : SEARCH_MS;
    const last = this.pieces.at(-1);
    return (
      Math.abs(until - this.searchedAt) >= everyMs &&
      last !== undefined &&
      last.at > until - SEARCH_MS - MAX_ECHO_DELAY_MS
    );
  }

  /** Looks for our own waveform in the caller's audio up to `until`. Returns true when it finds it. */
  search(frames: Frame[], until: number): boolean {
    const from = until - SEARCH_MS;
    const [earliest, latest] = [from - MAX_ECHO_DELAY_MS, until - MIN_ECHO_DELAY_MS];
    const played = this.between(earliest, latest);
    if (played.length === 0) return false;
    this.searchedAt = until;
    this.searches++;
    fft ??= new FFT(FFT_SIZE);
    const { shift, prominence } = bestMatch(
      fft,
      spectrum(fft, frames, from, until),
      spectrum(fft, played, earliest, latest),
    );
    if (prominence < MIN_PROMINENCE) return false;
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
    return sum + vowelLevelOf(part, codec) * part.length;
  }, 1);
}

/** The spectrum of the audio between two times, faded at both ends so that the cuts match nothing. */
function spectrum(transform: FFT, frames: Frame[], from: number, to: number): Float64Array {
  const points = new Float64Array(FFT_SIZE);
  const count = Math.round((to - from) * POINTS_PER_MS);
  const fade = FRAME_MS * POINTS_PER_MS;
  for (const { at, audio, codec } of frames) {
    const linear = LINEAR[codec];
    const start = Math.round((at - from) * SAMPLES_PER_MS);
    const end = Math.min(audio.length, count * DECIMATION - start);
    for (let index = Math.max(0, -start); index < end; index++) {
      const point = Math.floor((start + index) / DECIMATION);
      const weight = Math.min(1, point / fade, (count - point) / fade);
      points[point] = (points[point] ?? 0) + weight * (linear[audio[index] ?? 0] ?? 0);
    }
  }
  const bins = new Float64Array(2 * FFT_SIZE);
  transform.realTransform(bins, points);
  return bins;
}

/**
 * Where in what was played the heard audio fits best, by cross-correlation with the phase transform. Keeping only each
 * frequency's phase makes it blind to what a line or a room does to the tone of a voice.
 */
function bestMatch(transform: FFT, heard: Float64Array, played: Float64Array): { shift: number; prominence: number } {
  const binOf = (hertz: number) => 2 * Math.round((hertz * FFT_SIZE) / (POINTS_PER_MS * 1000));
  const phases = new Float64Array(2 * FFT_SIZE);
  for (let bin = binOf(BAND_HZ.from), end = binOf(BAND_HZ.to); bin < end; bin += 2) {
    const real = (played[bin] ?? 0) * (heard[bin] ?? 0) + (played[bin + 1] ?? 0) * (heard[bin + 1] ?? 0);
    const imaginary = (played[bin + 1] ?? 0) * (heard[bin] ?? 0) - (played[bin] ?? 0) * (heard[bin + 1] ?? 0);
    const size = Math.sqrt(real * real + imaginary * imaginary) || 1;
    phases[bin] = real / size;
    phases[bin + 1] = imaginary / size;
  }
  const correlation = new Float64Array(2 * FFT_SIZE);
  transform.inverseTransform(correlation, phases);
  const powers = new Float64Array((MAX_ECHO_DELAY_MS - MIN_ECHO_DELAY_MS) * POINTS_PER_MS).map(
    (_, shift) => (correlation[2 * shift] ?? 0) ** 2 + (correlation[2 * shift + 1] ?? 0) ** 2,
  );
  const most = powers.reduce((greatest, power) => Math.max(greatest, power));
  const shift = powers.indexOf(most);
  const meanOver = (fromMs: number, toMs: number) => {
    const part = powers.subarray(...[fromMs, toMs].map((ms) => Math.max(0, shift + ms * POINTS_PER_MS)));
    return part.reduce((sum, power) => sum + power, 0) / (part.length || 1);
  };
  const { fromMs, toMs } = NEIGHBOURS;
  const usual = Math.max(meanOver(-Infinity, Infinity), (meanOver(-toMs, -fromMs) + meanOver(fromMs, toMs)) / 2);
  return { shift, prominence: Math.sqrt(most / (usual || 1)) };
}
