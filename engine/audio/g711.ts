import alawmulaw from 'alawmulaw';

/** G.711 mu-law and A-law, by their RTP names. One byte is one sample. */
export type Codec = 'PCMU' | 'PCMA';

/** Samples a second on every line. */
export const LINE_RATE = 8000;
export const SAMPLES_PER_MS = LINE_RATE / 1000;
export const FRAME_MS = 20;
export const SILENCE: Record<Codec, number> = { PCMU: 0xff, PCMA: 0xd5 };

const LAWS = { PCMU: alawmulaw.mulaw, PCMA: alawmulaw.alaw };

export const encodeG711 = (samples: Int16Array, codec: Codec): Uint8Array => LAWS[codec].encode(samples);

export const decodeG711 = (bytes: Uint8Array, codec: Codec): Int16Array => LAWS[codec].decode(bytes);

export const lengthMs = (audio: { length: number }): number => audio.length / SAMPLES_PER_MS;
