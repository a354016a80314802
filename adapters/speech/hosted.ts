import type { z } from 'zod';
import type { ModelSettings } from '../models/config.js';
import { asModelError, ModelError } from '../models/model-error.js';
import { runProbe } from '../models/probe.js';
import { type Endpoint, findEndpoint, type ModelApi, type ModelSetup, providerOf } from '../models/providers.js';
import type { Probe } from '../models/types.js';
import { UserError } from '../user-error.js';
import type { SpeechJob, SpeechSettings } from './config.js';
import { requireWhole, type Synthesiser } from './hosted-voice.js';
import type { OpenRecogniser } from './types.js';

export interface HostedRecogniser {
  /** Any utterance that it reports as failed, at any time, is heard offline from its first sample. */
  open: OpenRecogniser;
  /** Rejects if the service would not take an utterance now. */
  probe(signal: AbortSignal): Promise<void>;
}

interface Engines {
  voice: Synthesiser;
  recogniser: HostedRecogniser;
}

type Offers = {
  [Job in SpeechJob]?: {
    defaultModel: string;
    load(endpoint: Endpoint, speech: SpeechSettings): Promise<Engines[Job]>;
  };
};

/** An API that may speak or listen. Retries, caching, resampling and the offline fallback are not its concern. */
export interface SpeechApi extends ModelApi, Offers {
  /** Its own keys under `speech` in riff.yaml. */
  speechConfigShape?: z.ZodRawShape;
}

export type SpeechSetup = ModelSetup<SpeechApi, ModelSettings & { speech: SpeechSettings }>;

export type Hosted<Job extends SpeechJob> = Engines[Job] & { endpoint: Endpoint };

/** A job that is absent is done offline. */
export type HostedEngines = { [Job in SpeechJob]?: Hosted<Job> };

/** Undefined where the job is done offline, or what is missing if a hosted engine is wanted. */
async function load<Job extends SpeechJob>(
  job: Job,
  setup: SpeechSetup,
): Promise<Hosted<Job> | ModelError | undefined> {
  const { apis, settings, env } = setup;
  const [choice, role] = [settings.speech[job], job === 'voice' ? 'voice' : 'transcriber'] as const;
  const allowed = apis.filter((api) => api[job] && ['auto', api.name.toLowerCase()].includes(choice));
  const address = allowed[0] && (settings.models[role] ?? allowed[0][job]?.defaultModel);
  if (!address) return undefined;
  const { api, known, own } = providerOf(address, setup);
  const offer: Offers[Job] = allowed.find((other) => other === api)?.[job];
  if (!offer) {
    const names = allowed.map(({ name }) => name).join(' or ');
    return new ModelError('not_set_up', `models.${role} must be a ${names} model, and ${address} is not.`);
  }
  const keyVariables = [own?.api_key_env, known?.api_key_env].filter((name) => name !== undefined);
  if (choice === 'auto' && keyVariables.length > 0 && !keyVariables.some((name) => env[name]?.trim())) return undefined;
  const endpoint = findEndpoint(address, setup);
  return endpoint instanceof ModelError ? endpoint : { ...(await offer.load(endpoint, settings.speech)), endpoint };
}

export async function loadHostedEngines(setup: SpeechSetup): Promise<HostedEngines> {
  async function usable<Job extends SpeechJob>(job: Job) {
    const engine = await load(job, setup);
    if (engine instanceof ModelError)
      throw new UserError(`${engine.message} Or set speech.${job} to offline in riff.yaml.`);
    return engine;
  }
  return { voice: await usable('voice'), recogniser: await usable('recogniser') };
}

/** Tries the hosted voice and recogniser, where they are in use. */
export function probeSpeech(setup: SpeechSetup): Promise<Probe[]> {
  async function probe<Job extends SpeechJob>(
    job: Job,
    attempt: (engine: Hosted<Job>, signal: AbortSignal) => Promise<void>,
  ): Promise<Probe> {
    const engine = await load(job, setup);
    const name = `${setup.apis.flatMap((api) => (api[job] ? api.name : [])).join(' or ')} ${job}`;
    if (!engine) return { name, status: 'off', detail: `The offline ${job} is in use.` };
    if (engine instanceof ModelError) return { name, status: 'failed', detail: engine.message, fix: engine.fix };
    return runProbe(engine.endpoint.address, (signal) =>
      attempt(engine, signal).catch((error) => Promise.reject(asModelError(error, engine.endpoint, signal))),
    );
  }
  return Promise.all([
    probe('voice', async (voice, signal) => requireWhole(await voice.synthesise('This is a test.', signal))),
    probe('recogniser', (recogniser, signal) => recogniser.probe(signal)),
  ]);
}
