import { Modality } from '@google/genai';
import type { Endpoint } from '../models/providers.js';
import type { Synthesiser } from '../speech/hosted-voice.js';
import { endingOf, GeminiClient, usageOf } from './client.js';

const DEFAULT_RATE = 24_000;

export function geminiVoice(endpoint: Endpoint, voice: string, style: string | undefined): Synthesiser {
  const { models } = new GeminiClient(endpoint);
  const { model } = endpoint;
  // Models before 3.8 name a voice another way, and have no place for a style.
  const older = /^gemini-(2\.|3\.[01]-)/.test(model);
  return {
    name: `${model}/${voice}`,
    identity: ['gemini', model, voice, style ?? ''],
    async synthesise(text, signal) {
      // Angle brackets are commands to the model, and the text may be a caller's.
      const part = { text: text.replace(/[<>]/g, ' '), ...(style && !older && { speechMetadata: { style } }) };
      const response = await models.generateContent({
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
      const isWav = bytes.toString('latin1', 0, 4) === 'RIFF';
      const rate = isWav ? undefined : Number(/rate=(\d+)/.exec(pieces[0]?.mimeType ?? '')?.[1] ?? DEFAULT_RATE);
      return { bytes, rate, usage: usageOf(response), ended: endingOf(response) ?? 'no finishReason' };
    },
  };
}
