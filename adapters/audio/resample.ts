import createSpeex from '@echogarden/speex-resampler-wasm/simd';

/** Speex's middle setting: a tone above the new limit comes through over 80 dB down. */
const QUALITY = 5;
/** Longer than the filter at any usual pair of rates, so that the clip's last samples come out of it. */
const FLUSH_SAMPLES = 4096;

let loading: ReturnType<typeof createSpeex> | undefined;

/** Converts one whole clip, keeping its length in time and filtering out what the new rate cannot carry. */
export async function resample(samples: Float32Array, fromRate: number, toRate: number): Promise<Float32Array> {
  if (fromRate === toRate) return samples;
  loading ??= createSpeex();
  const speex = await loading;
  const inputLength = samples.length + FLUSH_SAMPLES;
  const outputLength = Math.round((samples.length * toRate) / fromRate);
  const lengths = speex._malloc(8 + 4 * (inputLength + outputLength));
  const state = speex._speex_resampler_init(1, fromRate, toRate, QUALITY, 0);
  try {
    if (!lengths || !state) throw new Error(`Cannot resample this audio from ${fromRate} Hz to ${toRate} Hz.`);
    const input = lengths / 4 + 2;
    const output = input + inputLength;
    speex.HEAP32.set([inputLength, outputLength], lengths / 4);
    speex.HEAPF32.fill(0, input, output + outputLength).set(samples, input);
    speex._speex_resampler_skip_zeros(state);
    speex._speex_resampler_process_float(state, 0, input * 4, lengths, output * 4, lengths + 4);
    return speex.HEAPF32.slice(output, output + outputLength);
  } finally {
    if (state) speex._speex_resampler_destroy(state);
    speex._free(lengths);
  }
}
