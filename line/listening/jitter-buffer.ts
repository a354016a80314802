import { type Codec, lengthMs, SAMPLES_PER_MS } from '../../engine/audio/g711.js';

/** How long frames wait for one that they overtook. */
const REORDER_MS = 60;
/** Frames that stay this late for a whole window were not held up: the far end skipped some time, or its clock drifts. */
const MAX_LAG_MS = 200;
const MAX_LEAD_MS = 60;
const WINDOW_MS = 500;
/** A burst may run this far ahead of real time. More is a flood, and is dropped. */
const MAX_AHEAD_MS = 15_000;
/** A frame this far from the one expected belongs to a new count. */
const MAX_JUMP_MS = 2_000;

export interface Frame {
  /** Of its first sample, on the call's clock. */
  at: number;
  audio: Uint8Array;
  codec: Codec;
}

export interface FrameSink {
  /** Each frame as it comes. */
  placed(frame: Frame): void;
  /** Frames in order. One that comes after its place has passed is left out. */
  ordered(frame: Frame): void;
  /** The far end's clock was set against ours again. */
  shifted(byMs: number, now: number): void;
  flooded(): void;
}

/**
 * Puts one socket's audio on the call's clock by the far end's own count, not by when it arrives, so that frames
 * which were held up land where they were spoken.
 */
export class JitterBuffer {
  /** The time of position 0. */
  private origin: number | undefined;
  private expected = 0;
  private waiting: (Frame & { position: number })[] = [];
  deadline: number | undefined;
  private window = { from: 0, leastLagMs: Infinity };
  /** Real time that the audio so far would have taken, which no jump in the count resets. */
  private paidUntil = 0;

  constructor(private readonly sink: FrameSink) {}

  /** `steady`: someone is speaking, so the clock should not be set now. */
  receive(position: number, audio: Uint8Array, codec: Codec, now: number, steady: boolean): void {
    const length = lengthMs(audio);
    if (this.paidUntil > now + MAX_AHEAD_MS) {
      this.sink.flooded();
      return;
    }
    this.paidUntil = Math.max(this.paidUntil, now - MAX_AHEAD_MS) + length;
    const startMs = position / SAMPLES_PER_MS;
    const origin = this.originFor(position, now - length - startMs, now, steady);
    const frame = { at: origin + startMs, audio, codec, position };
    this.sink.placed(frame);
    if (position < this.expected) return;
    const place = this.waiting.findIndex((other) => other.position > position);
    this.waiting.splice(place < 0 ? this.waiting.length : place, 0, frame);
    this.release(now, false);
  }

  tick(now: number): void {
    if (now >= (this.deadline ?? Infinity)) this.release(now, true);
  }

  /** `implied` is the origin if this frame came with no delay. */
  private originFor(position: number, implied: number, now: number, steady: boolean): number {
    const jumped = Math.abs(position - this.expected) > MAX_JUMP_MS * SAMPLES_PER_MS;
    if (this.origin === undefined || (jumped && Math.abs(implied - this.origin) > MAX_LAG_MS)) {
      this.release(now, true);
      if (this.origin !== undefined) this.sink.shifted(implied - this.origin, now);
      this.expected = position;
      this.window = { from: now, leastLagMs: 0 };
      this.origin = implied;
      return implied;
    }
    const lagMs = implied - this.origin;
    if (now - this.window.from >= WINDOW_MS) {
      const least = Math.min(this.window.leastLagMs, lagMs);
      // A window that ends in a stall holds a punctual frame, and one that starts with its burst ends with one.
      const shift = least > MAX_LAG_MS ? least : lagMs < -MAX_LEAD_MS ? lagMs : 0;
      if (shift && !steady) {
        this.origin += shift;
        this.sink.shifted(shift, now);
      }
      this.window = { from: now, leastLagMs: Infinity };
    }
    this.window.leastLagMs = Math.min(this.window.leastLagMs, implied - this.origin);
    return this.origin;
  }

  private release(now: number, all: boolean): void {
    for (let [next] = this.waiting; next && (all || next.position <= this.expected); [next] = this.waiting) {
      this.waiting.shift();
      if (next.position < this.expected) continue;
      this.expected = next.position + next.audio.length;
      this.sink.ordered(next);
    }
    this.deadline = this.waiting.length === 0 ? undefined : (this.deadline ?? now + REORDER_MS);
  }
}
