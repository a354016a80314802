import { setTimeout as sleep } from 'node:timers/promises';
import { LINE_RATE } from '../../engine/audio/g711.js';
import { startMeter, type Usage } from '../models/metering.js';
import { asModelError, ModelError } from '../models/model-error.js';
import type { Endpoint } from '../models/providers.js';
import { messageOf } from '../user-error.js';
import { type Clip, lengthMsOf } from './clip.js';
import type { Voice } from './types.js';

/** One request to a hosted voice. Errors are the SDK's own. */
export interface Synthesiser extends Pick<Voice, 'name' | 'identity'> {
  synthesise(text: string, signal: AbortSignal): Promise<Synthesis>;
}

export interface Synthesis {
  /** A WAV file, or bare 16-bit samples at `rate`. */
  bytes: Uint8Array;
  rate?: number | undefined;
  usage?: Usage | undefined;
  /** `stop`, or the provider's reason for ending early. */
  ended: string;
}

/**
 * `deadlineMs` covers all attempts. A caller must hear something within a few seconds, offline voice included.
 * For `cooldownMs` after the service itself failed it is not asked again, so that each sentence does not wait anew.
 */
const RETRY_POLICIES = {
  live: { attempts: 2, deadlineMs: 2500, backoffMs: 0, cooldownMs: 30_000 },
  ahead: { attempts: 3, deadlineMs: 25_000, backoffMs: 250, cooldownMs: 1000 },
};
/** Three times faster than anyone speaks. */
const LEAST_MS_PER_LETTER = 20;
/** A clip with nothing in it is still this long, with its closing pause. */
const SILENT_CLIP_MS = 200;
/** What a writer that does not know the length yet puts in a WAV's header. */
const UNKNOWN_LENGTH = 0xffffffff;

/** A request can succeed with audio that must not be played. */
export function requireWhole({ bytes, rate, ended }: Synthesis): void {
  const refuse = (flaw: string) => new ModelError('bad_reply', `The model's audio ${flaw}.`);
  if (ended !== 'stop') throw refuse(`ended early (${ended})`);
  if (bytes.length === 0) throw refuse('was empty');
  const declared = rate || bytes.length < 8 ? UNKNOWN_LENGTH : Buffer.from(bytes.subarray(4, 8)).readUInt32LE();
  if (declared !== UNKNOWN_LENGTH && declared > bytes.length - 8) throw refuse('was cut short');
}

/** Gives a synthesiser its deadlines, retries and checks. */
export function hostedVoice(
  { name, identity, synthesise, endpoint }: Synthesiser & { endpoint: Endpoint },
  convert: (audio: Pick<Synthesis, 'bytes' | 'rate'>, live: boolean) => Promise<Clip>,
): Voice {
  let outage: { error: ModelError; at: number } | undefined;

  async function attempt(text: string, live: boolean, signal: AbortSignal, spent: Usage) {
    const audio = await synthesise(text, signal);
    spent.inputTokens = (spent.inputTokens ?? 0) + (audio.usage?.inputTokens ?? 0);
    spent.outputTokens = (spent.outputTokens ?? 0) + (audio.usage?.outputTokens ?? 0);
    requireWhole(audio);
    const clip = await convert(audio, live).catch((error) => {
      throw new ModelError('bad_reply', messageOf(error));
    });
    const letters = text.match(/[\p{L}\d]/gu)?.length ?? 0;
    if (lengthMsOf(clip) - SILENT_CLIP_MS < letters * LEAST_MS_PER_LETTER) {
      throw new ModelError('bad_reply', "The model's audio was too short for its text.");
    }
    return clip;
  }

  async function speak(text: string, live: boolean): ReturnType<Voice['speak']> {
    // A service refuses a request with no text.
    if (!text.trim()) return { clip: await convert({ bytes: new Uint8Array(), rate: LINE_RATE }, live) };
    const { attempts, deadlineMs, backoffMs, cooldownMs } = RETRY_POLICIES[live ? 'live' : 'ahead'];
    const finish = startMeter('voice', endpoint);
    if (outage && Date.now() - outage.at < cooldownMs) {
      const { kind, message } = outage.error;
      throw Object.assign(new ModelError(kind, message, endpoint), { use: finish({}, message) });
    }
    const signal = AbortSignal.timeout(deadlineMs);
    const spent: Usage = {};
    for (let number = 1; ; number++) {
      try {
        return { clip: await attempt(text, live, signal, spent), use: finish(spent) };
      } catch (thrown) {
        const error = asModelError(thrown, endpoint, signal);
        if (error.retryable && number < attempts && !signal.aborted) {
          await sleep(backoffMs * number);
          continue;
        }
        // A flawed render or a refusal may be about this text alone.
        if (error.kind !== 'bad_reply' && error.kind !== 'refused') outage = { error, at: Date.now() };
        error.use = finish(spent, error.message);
        throw error;
      }
    }
  }

  return { name, identity, speak };
}
