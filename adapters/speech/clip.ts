import { type Codec, encodeG711, SAMPLES_PER_MS } from '../../engine/audio/g711.js';

/** One sentence's audio in every wire format. */
export type Clip = Record<Codec, Uint8Array>;

export const clipOf = (samples: Int16Array): Clip => ({
  PCMU: encodeG711(samples, 'PCMU'),
  PCMA: encodeG711(samples, 'PCMA'),
});

export const lengthMsOf = (clip: Clip): number => Math.round(clip.PCMU.length / SAMPLES_PER_MS);
