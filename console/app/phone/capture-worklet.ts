// Runs on the audio thread. Its input is already low-passed, so it only has to resample, and encode 20 ms frames.
import { encodeG711, FRAME_MS, LINE_RATE, SAMPLES_PER_MS } from '../../../engine/audio/g711.js';

declare const sampleRate: number;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;

const FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS;

class Capture extends AudioWorkletProcessor {
  readonly #frame = new Int16Array(FRAME_SAMPLES);
  #filled = 0;
  #previous = 0;
  /** How far past the previous input sample the next output sample lies, in input samples. */
  #phase = 0;

  process(inputs: Float32Array[][]): boolean {
    for (const sample of inputs[0]?.[0] ?? []) {
      for (; this.#phase < 1; this.#phase += sampleRate / LINE_RATE) {
        this.#emit(this.#previous + (sample - this.#previous) * this.#phase);
      }
      this.#phase -= 1;
      this.#previous = sample;
    }
    return true;
  }

  #emit(sample: number): void {
    this.#frame[this.#filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
    if (this.#filled < FRAME_SAMPLES) return;
    this.#filled = 0;
    this.port.postMessage(encodeG711(this.#frame, 'PCMU'));
  }
}

registerProcessor('riff-capture', Capture);
