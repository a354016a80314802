import { z } from 'zod';
import type { SpeechApi } from '../speech/hosted.js';

export const GEMINI_LANGUAGE_MODEL = 'gemini-3.5-flash-lite';

const settings = z.object({ gemini_voice: z.string().min(1).default('Kore') });

export const gemini: SpeechApi = {
  name: 'Gemini',
  providers: [
    {
      // `models/` is how Google's own documentation prefixes a name.
      names: ['gemini', 'google', 'models', ''],
      base_url: 'https://generativelanguage.googleapis.com',
      urlVariable: 'GOOGLE_GEMINI_BASE_URL',
      api_key_env: 'GEMINI_API_KEY',
    },
  ],
  // As published in December 2026.
  listPrices: {
    'gemini-3.5-flash-lite': { input: 0.3, output: 2.5 },
    'gemini-3.8-flash': { input: 0.75, output: 3.75 },
    'gemini-3.8-flash-lite-tts': { input: 0.5, output: 6 },
    'gemini-3.8-flash-tts': { input: 0.5, output: 9 },
    'gemini-3.5-transcribe-live': { per_minute: 0.009 },
  },
  // It comes with status 400.
  badKeyText: 'API_KEY_INVALID',
  loadChat: async () => (await import('./chat.js')).geminiChat,
  speechConfigShape: settings.shape,
  voice: {
    defaultModel: 'gemini-3.8-flash-lite-tts',
    load: async (endpoint, speech) =>
      (await import('./voice.js')).geminiVoice(endpoint, settings.parse(speech).gemini_voice, speech.style),
  },
  recogniser: {
    defaultModel: 'gemini-3.5-transcribe-live',
    load: async (endpoint) => (await import('./recogniser.js')).geminiRecogniser(endpoint),
  },
};
