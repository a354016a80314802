/** The part of Speex's C interface that Riff calls. Numbers named for buffers are addresses in its heap. */
declare module '@echogarden/speex-resampler-wasm/simd' {
  interface Speex {
    HEAP32: Int32Array;
    HEAPF32: Float32Array;
    _malloc(bytes: number): number;
    _free(address: number): void;
    _speex_resampler_init(channels: number, fromRate: number, toRate: number, quality: number, error: number): number;
    _speex_resampler_skip_zeros(state: number): number;
    _speex_resampler_process_float(
      state: number,
      channel: number,
      input: number,
      inputLength: number,
      output: number,
      outputLength: number,
    ): number;
    _speex_resampler_destroy(state: number): void;
  }
  export default function createSpeex(): Promise<Speex>;
}
