const FULL_SCALE = 32768;

export function toFloat(samples: Int16Array): Float32Array {
  const floats = new Float32Array(samples.length);
  for (let i = 0; i < samples.length; i++) floats[i] = (samples[i] ?? 0) / FULL_SCALE;
  return floats;
}

/** Clamped, since a value past full scale would wrap around and click. */
export function toInt16(floats: Float32Array): Int16Array {
  const samples = new Int16Array(floats.length);
  for (let i = 0; i < floats.length; i++) {
    samples[i] = Math.max(-FULL_SCALE, Math.min(FULL_SCALE - 1, Math.round((floats[i] ?? 0) * FULL_SCALE)));
  }
  return samples;
}

export function joinSamples(pieces: Int16Array[]): Int16Array {
  const joined = new Int16Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

/** Root mean square, on the samples' own scale. */
export function loudness(samples: Int16Array): number {
  let sum = 0;
  for (const sample of samples) sum += sample * sample;
  return Math.sqrt(sum / (samples.length || 1));
}

/** The loudness of each run of `size` samples. */
export function loudnessOfFrames(samples: Int16Array, size: number): number[] {
  return Array.from({ length: Math.ceil(samples.length / size) }, (_, frame) =>
    loudness(samples.subarray(frame * size, (frame + 1) * size)),
  );
}

/** Drops all but `margin` samples of whatever at either end is quieter than `share` of the loudest part. */
export function trimQuiet(samples: Int16Array, share: number, margin: number): Int16Array {
  const size = 80;
  const levels = loudnessOfFrames(samples, size);
  const floor = share * levels.reduce((a, b) => Math.max(a, b), 0);
  const first = levels.findIndex((level) => level > floor);
  if (first < 0) return samples.subarray(0, 0);
  const last = levels.findLastIndex((level) => level > floor);
  return samples.subarray(Math.max(0, first * size - margin), (last + 1) * size + margin);
}
