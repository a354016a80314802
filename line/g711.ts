import alawmulaw from 'alawmulaw';

export type Codec = 'PCMU' | 'PCMA';

/** Both codecs carry 8 kHz audio at one byte a sample. */
export const SAMPLES_PER_MS = 8;
export const FRAME_MS = 20;
export const SILENCE: Record<Codec, number> = { PCMU: 0xff, PCMA: 0xd5 };

const { alaw, mulaw } = alawmulaw;
const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const ALAW_TO_MULAW = mulaw.encode(alaw.decode(EVERY_BYTE));

export const decode = (audio: Uint8Array, codec: Codec): Int16Array => (codec === 'PCMU' ? mulaw : alaw).decode(audio);

export const toMulaw = (audio: Uint8Array, codec: Codec): Uint8Array =>
  codec === 'PCMU' ? audio : audio.map((byte) => ALAW_TO_MULAW[byte] ?? SILENCE.PCMU);

export const lengthMs = (audio: { length: number }): number => audio.length / SAMPLES_PER_MS;
