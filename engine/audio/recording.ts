export const RECORDING_FORMAT = 1;
export const RECORDING_RATE = 8_000;

/** `unverified`: the track's place on the call's clock is an estimate here, after a gap or a missing acknowledgement. */
export type Alignment = 'aligned' | 'unverified';

/** A few seconds of a call. Both tracks are mu-law and equally long; what was not sent, or is sensitive, is silence. */
export interface RecordingChunk {
  /** Samples from the call's `startedAt` to the chunk's first. Chunks leave a gap where no gateway held the call. */
  offset: number;
  /** When its session first connected. Where chunks of two sessions overlap, the later session's wins. */
  sessionAt: number;
  caller: Uint8Array;
  riff: Uint8Array;
  alignment: { caller: Alignment; riff: Alignment };
}

/** Stored beside a call's chunks. If Temporal never hears of the call, nothing else says whose they are. */
export interface RecordingLabel {
  version: string;
  startedAt: number;
  /** The other party's, and those that they have left so far. */
  numbers: string[];
}

// Byte 0: format. 1 and 2: whether the caller's and Riff's tracks are aligned. 4: offset. 8: sessionAt. Then each track.
const HEADER_BYTES = 16;

/** Unique within a call. In order of name, chunks can be written over each other. */
export const chunkName = ({ sessionAt, offset }: RecordingChunk): string =>
  `${String(Math.round(sessionAt)).padStart(14, '0')}-${String(offset).padStart(10, '0')}.chunk`;

export function encodeChunk(chunk: RecordingChunk): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + 2 * chunk.caller.length);
  const header = new DataView(bytes.buffer);
  bytes.set([
    RECORDING_FORMAT,
    Number(chunk.alignment.caller === 'aligned'),
    Number(chunk.alignment.riff === 'aligned'),
  ]);
  header.setUint32(4, chunk.offset);
  header.setFloat64(8, chunk.sessionAt);
  bytes.set(chunk.caller, HEADER_BYTES);
  bytes.set(chunk.riff, HEADER_BYTES + chunk.caller.length);
  return bytes;
}

export function decodeChunk(bytes: Uint8Array): RecordingChunk {
  const samples = (bytes.length - HEADER_BYTES) / 2;
  if (bytes[0] !== RECORDING_FORMAT || samples < 0 || !Number.isInteger(samples)) {
    throw new Error(`Not a whole recording chunk of format ${RECORDING_FORMAT}.`);
  }
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  return {
    offset: header.getUint32(4),
    sessionAt: header.getFloat64(8),
    caller: bytes.subarray(HEADER_BYTES, HEADER_BYTES + samples),
    riff: bytes.subarray(HEADER_BYTES + samples),
    alignment: { caller: bytes[1] ? 'aligned' : 'unverified', riff: bytes[2] ? 'aligned' : 'unverified' },
  };
}
