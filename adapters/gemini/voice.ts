import { Modality } from '@google/genai';
import type { Usage } from '../models/metering.js';
import { endingOf, type GeminiClient, usageOf } from './client.js';

export interface Manner {
  voice: string;
  style?: string | undefined;
}

export interface Synthesis {
  /** A WAV file, or bare 16-bit samples at `rate`. */
  bytes: Uint8Array;
  rate?: number | undefined;
  usage: Usage | undefined;
  /** Why the audio cannot be trusted, although the request succeeded. */
  flaw?: string | undefined;
}

const DEFAULT_RATE = 24_000;
/** What a writer that does not know the length yet puts in a WAV's header. */
const UNKNOWN_LENGTH = 0xffffffff;

export async function synthesise(
  client: GeminiClient,
  text: string,
  { voice, style }: Manner,
  signal: AbortSignal,
): Promise<Synthesis> {
  const { model } = client.endpoint;
  // Models before 3.8 name a voice another way, and have no place for a style.
  const older = /^gemini-(2\.|3\.[01]-)/.test(model);
  // Angle brackets are commands to the model, and the text may be a caller's.
  const part = { text: text.replace(/[<>]/g, ' '), ...(style && !older && { speechMetadata: { style } }) };
  const response = await client.models.generateContent({
    model,
    contents: [{ role: 'user', parts: [part] }],
    config: {
      responseModalities: [Modality.AUDIO],
      speechConfig: { voiceConfig: older ? { prebuiltVoiceConfig: { voiceName: voice } } : { voice } },
      abortSignal: signal,
    },
  });
  const pieces = (response.candidates?.[0]?.content?.parts ?? []).flatMap(({ inlineData }) => inlineData ?? []);
  const bytes = Buffer.concat(pieces.map(({ data = '' }) => Buffer.from(data, 'base64')));
  const isWav = bytes.length >= 8 && bytes.toString('latin1', 0, 4) === 'RIFF';
  const rate = isWav ? undefined : Number(/rate=(\d+)/.exec(pieces[0]?.mimeType ?? '')?.[1] ?? DEFAULT_RATE);
  const ended = endingOf(response) ?? 'no finishReason';
  const isCut = isWav && bytes.readUInt32LE(4) !== UNKNOWN_LENGTH && bytes.readUInt32LE(4) > bytes.length - 8;
  let flaw: string | undefined;
  if (ended !== 'stop') flaw = `ended early (${ended})`;
  else if (bytes.length === 0) flaw = 'was empty';
  else if (isCut) flaw = 'was cut short';
  return { bytes, rate, usage: usageOf(response), flaw };
}
