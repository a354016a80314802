import { type Codec, encodeG711, SAMPLES_PER_MS } from '../../engine/g711.js';

/** One sentence's audio in every wire format. */
export type Clip = Record<Codec, Uint8Array>;

export const clipOf = (samples: Int16Array): Clip => ({
  PCMU: encodeG711(samples, 'PCMU'),
  PCMA: encodeG711(samples, 'PCMA'),
});

export const lengthMsOf = (clip: Clip): number => Math.round(clip.PCMU.length / SAMPLES_PER_MS);

/** Marks a stored clip, and gives its format's version. A count of samples follows, then mu-law, then A-law. */
const MAGIC = 'RCL1';
const HEADER_BYTES = 8;

export function packClip(clip: Clip): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write(MAGIC);
  header.writeUInt32LE(clip.PCMU.length, MAGIC.length);
  return Buffer.concat([header, clip.PCMU, clip.PCMA]);
}

/** Undefined for a damaged file, which is then rendered again like a missing one. */
export function unpackClip(file: Buffer): Clip | undefined {
  if (file.length <= HEADER_BYTES || file.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  const length = file.readUInt32LE(MAGIC.length);
  if (file.length !== HEADER_BYTES + 2 * length) return undefined;
  return { PCMU: file.subarray(HEADER_BYTES, HEADER_BYTES + length), PCMA: file.subarray(HEADER_BYTES + length) };
}
