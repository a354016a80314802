import { type Codec, decodeG711, encodeG711, lengthMs, SAMPLES_PER_MS, SILENCE } from '../engine/audio/g711.js';
import type { RecordingChunk } from '../engine/audio/recording.js';
import type { Output } from './output.js';
import type { SentAudio, Tap } from './speaking/playout.js';

/** One write to storage for each call in this time. A killed gateway loses up to this much and `HOLD_MS`. */
const CHUNK_MS = 5_000;
/** A chunk stays open this long, for audio that was held up and for words that turn out to be sensitive. */
const HOLD_MS = 3_000;
const CHUNK_SAMPLES = CHUNK_MS * SAMPLES_PER_MS;
/** Our own voice comes back on the caller's track for up to this long. */
const ECHO_MS = 1_000;

type Track = 'caller' | 'riff';

/** Both sides of a call, each written at its own time on the call's clock, and given out a chunk at a time. */
export class Recorder implements Tap {
  private readonly open = new Map<number, RecordingChunk>();
  /** The number of the first chunk not yet given out. */
  private first = 0;
  private secrets: { from: number; to: number }[] = [];

  constructor(
    private readonly callStartedAt: number,
    private readonly sessionAt: number,
    private readonly request: Output['request'],
  ) {}

  /** When the oldest chunk can go. */
  get deadline(): number {
    return this.firstEndsAt + HOLD_MS;
  }

  heard(at: number, audio: Uint8Array, codec: Codec): void {
    this.write('caller', at, audio, codec);
  }

  sent({ at, audio, codec, clip }: SentAudio): void {
    if (clip.secret) this.redact(at, at + lengthMs(audio) + ECHO_MS);
    else this.write('riff', at, audio, codec);
  }

  cleared(now: number): void {
    for (const [index, chunk] of this.open) chunk.riff.fill(SILENCE.PCMU, Math.max(0, this.sampleIn(index, now)));
  }

  /** Silences the caller's track between two times, past or future. */
  redact(from: number, to: number): void {
    const last = this.secrets.at(-1);
    if (last && from >= last.from && from <= last.to) last.to = Math.max(last.to, to);
    else this.secrets.push({ from, to });
  }

  markUnverified(track: Track, at: number): void {
    const index = Math.floor(this.sampleIn(0, at) / CHUNK_SAMPLES);
    this.chunk(Math.max(index, this.first)).alignment[track] = 'unverified';
  }

  /** Gives out every chunk that is old enough and ends before `undecidedFrom`, from which on audio may prove secret. */
  flush(now: number, undecidedFrom = Infinity): void {
    while (now >= this.deadline && !this.waitsFor(undecidedFrom)) this.emit(CHUNK_SAMPLES);
  }

  waitsFor(undecidedFrom = Infinity): boolean {
    return undecidedFrom < this.firstEndsAt + HOLD_MS / 2;
  }

  finish(now: number): void {
    while (this.sampleIn(this.first, now) > 0) this.emit(Math.min(CHUNK_SAMPLES, this.sampleIn(this.first, now)));
    this.open.clear();
  }

  private get firstEndsAt(): number {
    return this.sessionAt + (this.first + 1) * CHUNK_MS;
  }

  private sampleIn(index: number, at: number): number {
    return Math.round((at - this.sessionAt) * SAMPLES_PER_MS) - index * CHUNK_SAMPLES;
  }

  private chunk(index: number): RecordingChunk {
    const known = this.open.get(index);
    if (known) return known;
    const chunk: RecordingChunk = {
      // Another gateway's clock may be a little behind the one that started the call.
      offset: Math.max(0, Math.round((this.sessionAt - this.callStartedAt) * SAMPLES_PER_MS)) + index * CHUNK_SAMPLES,
      sessionAt: this.sessionAt,
      caller: new Uint8Array(CHUNK_SAMPLES).fill(SILENCE.PCMU),
      riff: new Uint8Array(CHUNK_SAMPLES).fill(SILENCE.PCMU),
      alignment: { caller: 'aligned', riff: 'aligned' },
    };
    this.open.set(index, chunk);
    return chunk;
  }

  private write(track: Track, at: number, audio: Uint8Array, codec: Codec): void {
    const mulaw = codec === 'PCMU' ? audio : encodeG711(decodeG711(audio, codec), 'PCMU');
    const start = this.sampleIn(0, at);
    const first = Math.floor(start / CHUNK_SAMPLES);
    if (first >= 0 && first < this.first) this.markUnverified(track, at);
    for (let index = Math.max(first, this.first); index * CHUNK_SAMPLES < start + mulaw.length; index++) {
      const place = start - index * CHUNK_SAMPLES;
      this.chunk(index)[track].set(mulaw.subarray(Math.max(0, -place), CHUNK_SAMPLES - place), Math.max(0, place));
    }
  }

  private emit(samples: number): void {
    const chunk = this.chunk(this.first);
    for (const { from, to } of this.secrets) {
      const [start, end] = [from, to].map((at) => Math.max(0, this.sampleIn(this.first, at)));
      chunk.caller.fill(SILENCE.PCMU, start, end);
    }
    this.secrets = this.secrets.filter(({ to }) => to > this.firstEndsAt);
    this.open.delete(this.first++);
    const [caller, riff] = [chunk.caller.subarray(0, samples), chunk.riff.subarray(0, samples)];
    this.request({ type: 'record', chunk: { ...chunk, caller, riff } });
  }
}
