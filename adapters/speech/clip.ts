import { createHash } from 'node:crypto';
import { type Codec, encodeG711, SAMPLES_PER_MS } from '../../engine/audio/g711.js';

/** One sentence's audio in every wire format. */
export type Clip = Record<Codec, Uint8Array>;

export const clipOf = (samples: Int16Array): Clip => ({
  PCMU: encodeG711(samples, 'PCMU'),
  PCMA: encodeG711(samples, 'PCMA'),
});

export const lengthMsOf = (clip: Clip): number => Math.round(clip.PCMU.length / SAMPLES_PER_MS);

export interface StoredClip {
  clip: Clip;
  /** `textDigest` of its words, whatever the voice. A file of format 1 has none. */
  words?: string;
}

/** Four bytes give the format. A count of samples follows, then mu-law, then A-law. */
const HEADER_BYTES = 8;
/** Format 2 ends with two of these: of the words, and of the file's key and all that comes before. */
const DIGEST_BYTES = 32;

const digestOf = (...parts: (string | Uint8Array)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

export const textDigest = (text: string): string => digestOf(text).toString('hex');

export function clipKey(voiceIdentity: string[], text: string): string {
  const hash = textDigest(JSON.stringify([...voiceIdentity, text]));
  return `clips/${hash.slice(0, 2)}/${hash}.clip`;
}

export const isClipKey = (key: string): boolean => /^clips\/[\da-f]{2}\/[\da-f]{64}\.clip$/.test(key);

export function packClip(key: string, text: string, clip: Clip): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.write('RCL2');
  header.writeUInt32LE(clip.PCMU.length, 4);
  const body = Buffer.concat([header, clip.PCMU, clip.PCMA, digestOf(text)]);
  return Buffer.concat([body, digestOf(key, body)]);
}

const pairAt = ({ PCMU, PCMA }: Clip, index: number): number => 256 * (PCMU[index] ?? 0) + (PCMA[index] ?? 0);
let possiblePairs: Set<number> | undefined;

/** Format 1 has no checksum, but it holds each sample twice, and damage makes the two encodings disagree. */
function encodingsAgree(clip: Clip): boolean {
  if (!possiblePairs) {
    const everySample = clipOf(Int16Array.from({ length: 2 ** 16 }, (_, value) => value));
    possiblePairs = new Set(Array.from(everySample.PCMU, (_, index) => pairAt(everySample, index)));
  }
  return clip.PCMU.every((_, index) => possiblePairs?.has(pairAt(clip, index)));
}

/** Undefined for a damaged file, or another sentence's, which is then rendered again like a missing one. */
export function unpackClip(key: string, file: Buffer): StoredClip | undefined {
  if (file.length <= HEADER_BYTES) return undefined;
  const [format, samples] = [file.toString('latin1', 0, 4), file.readUInt32LE(4)];
  const [middle, end] = [HEADER_BYTES + samples, HEADER_BYTES + 2 * samples];
  const clip = { PCMU: file.subarray(HEADER_BYTES, middle), PCMA: file.subarray(middle, end) };
  if (format === 'RCL1') return file.length === end && encodingsAgree(clip) ? { clip } : undefined;
  const body = file.subarray(0, end + DIGEST_BYTES);
  const isWhole = format === 'RCL2' && digestOf(key, body).equals(file.subarray(body.length));
  return isWhole ? { clip, words: body.toString('hex', end) } : undefined;
}
