import { GeminiClient } from '../gemini/client.js';
import { LiveConnection } from '../gemini/live-connection.js';
import { synthesise } from '../gemini/voice.js';
import { asModelError, ModelError } from '../models/model-error.js';
import { runProbe } from '../models/probe.js';
import type { Probe } from '../models/types.js';
import { hostedEngine, type Settings } from './engines.js';

type Attempt = (client: GeminiClient, signal: AbortSignal) => Promise<void>;

const connectOnce: Attempt = (client) =>
  new Promise((resolve, reject) => {
    const ignore = () => {};
    const connection = new LiveConnection(
      client,
      { language: 'en-US', vocabulary: [] },
      {
        onReady: () => resolve(connection.close()),
        onLost: reject,
        onInterim: ignore,
        onText: ignore,
        onTurnComplete: ignore,
        onGoAway: ignore,
      },
    );
  });

/** Tries the hosted voice and transcriber, where they are in use. */
export function probeSpeech(settings: Settings, env: NodeJS.ProcessEnv): Promise<Probe[]> {
  const { gemini_voice: voice, style } = settings.speech;

  const speakOnce: Attempt = async (client, signal) => {
    const { flaw } = await synthesise(client, 'This is a test.', { voice, style }, signal).catch((error) => {
      throw asModelError(error, client.endpoint, signal);
    });
    if (flaw) throw new ModelError('bad_reply', `The model's audio ${flaw}.`);
  };

  async function probe(job: 'voice' | 'recogniser', attempt: Attempt): Promise<Probe> {
    const endpoint = hostedEngine(job, settings, env);
    if (!endpoint) return { name: `Gemini ${job}`, status: 'off', detail: `The offline ${job} is in use.` };
    if (endpoint instanceof ModelError) {
      return { name: `Gemini ${job}`, status: 'failed', detail: endpoint.message, fix: endpoint.fix };
    }
    return runProbe(endpoint.address, (signal) => attempt(new GeminiClient(endpoint), signal));
  }

  return Promise.all([probe('voice', speakOnce), probe('recogniser', connectOnce)]);
}
