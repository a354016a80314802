import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelUse } from '../../engine/call/models.js';
import type { GeminiClient } from '../gemini/client.js';
import { type Manner, synthesise } from '../gemini/voice.js';
import type { Price } from '../models/config.js';
import { startMeter, type Usage } from '../models/metering.js';
import { asModelError, ModelError } from '../models/model-error.js';
import { messageOf } from '../user-error.js';
import { type Clip, lengthMsOf } from './clip.js';
import type { Voice } from './clip-library.js';

/**
 * `deadlineMs` covers all attempts. A caller must hear something within a few seconds, offline voice included.
 * For `restMs` after the service itself failed it is not asked again, so that each sentence does not wait anew.
 */
const PATIENCE = {
  live: { attempts: 2, deadlineMs: 2500, pauseMs: 0, restMs: 30_000 },
  ahead: { attempts: 3, deadlineMs: 25_000, pauseMs: 250, restMs: 1000 },
};
/** Three times faster than anyone speaks. */
const LEAST_MS_PER_LETTER = 20;
/** A clip with nothing in it is still this long, with its closing pause. */
const SILENT_CLIP_MS = 200;

export interface GeminiVoiceParts {
  client: GeminiClient;
  manner: Manner;
  prices: Record<string, Price>;
  convert(audio: { bytes: Uint8Array; rate?: number | undefined }, live: boolean): Promise<Clip>;
}

export function geminiVoice({ client, manner, prices, convert }: GeminiVoiceParts): Voice {
  const { endpoint } = client;
  let outage: { error: ModelError; at: number } | undefined;

  async function attempt(text: string, live: boolean, signal: AbortSignal, spent: Usage) {
    const { bytes, rate, usage, flaw } = await synthesise(client, text, manner, signal);
    spent.inputTokens = (spent.inputTokens ?? 0) + (usage?.inputTokens ?? 0);
    spent.outputTokens = (spent.outputTokens ?? 0) + (usage?.outputTokens ?? 0);
    if (flaw) throw new ModelError('bad_reply', `The model's audio ${flaw}.`);
    const clip = await convert({ bytes, rate }, live).catch((error) => {
      throw new ModelError('bad_reply', messageOf(error));
    });
    const letters = text.match(/[\p{L}\d]/gu)?.length ?? 0;
    if (lengthMsOf(clip) - SILENT_CLIP_MS < letters * LEAST_MS_PER_LETTER) {
      throw new ModelError('bad_reply', "The model's audio was too short for its text.");
    }
    return clip;
  }

  async function speak(text: string, live: boolean): Promise<{ clip: Clip; use: ModelUse }> {
    const { attempts, deadlineMs, pauseMs, restMs } = PATIENCE[live ? 'live' : 'ahead'];
    const finish = startMeter('voice', endpoint, prices);
    if (outage && Date.now() - outage.at < restMs) {
      const { trouble, message } = outage.error;
      throw Object.assign(new ModelError(trouble, message, endpoint), { use: finish({}, message) });
    }
    const signal = AbortSignal.timeout(deadlineMs);
    const spent: Usage = {};
    for (let number = 1; ; number++) {
      try {
        return { clip: await attempt(text, live, signal, spent), use: finish(spent) };
      } catch (thrown) {
        const error = asModelError(thrown, endpoint, signal);
        if (error.retryable && number < attempts && !signal.aborted) {
          await sleep(pauseMs * number);
          continue;
        }
        // A flawed render or a refusal may be about this text alone.
        if (error.trouble !== 'bad_reply' && error.trouble !== 'refused') outage = { error, at: Date.now() };
        error.use = finish(spent, error.message);
        throw error;
      }
    }
  }

  return {
    name: `${endpoint.model}/${manner.voice}`,
    identity: ['gemini', endpoint.model, manner.voice, manner.style ?? ''],
    speak,
  };
}
