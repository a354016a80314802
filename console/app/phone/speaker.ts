import { decodeG711, LINE_RATE } from '../../../engine/audio/g711.js';

/** A head start after silence, so that the next frames arrive before the first runs out. */
const JITTER_SEC = 0.04;

/** Plays the line's mu-law without gaps, and says when a place in it has been heard. */
export class Speaker {
  // At the line's own rate the browser resamples one unbroken stream, so frames join with no click.
  readonly #context = new AudioContext({ sampleRate: LINE_RATE, latencyHint: 'interactive' });
  #queue: { source: AudioBufferSourceNode; waiting: (() => void)[] }[] = [];
  #endsAt = 0;

  play(mulaw: Uint8Array): void {
    if (mulaw.length === 0) return;
    const buffer = this.#context.createBuffer(1, mulaw.length, LINE_RATE);
    buffer.getChannelData(0).set(Float32Array.from(decodeG711(mulaw, 'PCMU'), (sample) => sample / 32768));
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    const now = this.#context.currentTime;
    const startsAt = this.#endsAt > now ? this.#endsAt : Math.ceil((now + JITTER_SEC) * LINE_RATE) / LINE_RATE;
    const entry: { source: AudioBufferSourceNode; waiting: (() => void)[] } = { source, waiting: [] };
    source.onended = () => {
      this.#queue = this.#queue.filter((other) => other !== entry);
      for (const played of entry.waiting) played();
    };
    source.connect(this.#context.destination);
    source.start(startsAt);
    this.#endsAt = startsAt + buffer.duration;
    this.#queue.push(entry);
  }

  /** Calls back once all that is queued now has been played, and never if it is cleared first. */
  whenPlayed(played: () => void): void {
    const last = this.#queue.at(-1);
    if (last) last.waiting.push(played);
    else played();
  }

  clear(): void {
    for (const { source } of this.#queue) {
      source.onended = null;
      source.stop();
    }
    this.#queue = [];
    this.#endsAt = 0;
  }

  close(): void {
    this.clear();
    void this.#context.close();
  }
}
