import type { ModelSettings } from '../models/config.js';
import { ModelError } from '../models/model-error.js';
import { type Endpoint, findEndpoint } from '../models/providers.js';
import type { SpeechSettings } from './config.js';

export type Settings = ModelSettings & { speech: SpeechSettings };

/** Gemini's endpoint for a job, undefined where the job is done offline, or what is missing if Gemini was demanded. */
export function hostedEngine(
  job: 'voice' | 'recogniser',
  settings: Settings,
  env: NodeJS.ProcessEnv,
): Endpoint | ModelError | undefined {
  const choice = settings.speech[job];
  if (choice === 'offline') return undefined;
  const role = job === 'voice' ? 'voice' : 'transcriber';
  const endpoint = findEndpoint(settings.models[role], settings, env);
  if (endpoint instanceof ModelError) {
    return choice === 'gemini' || env.GEMINI_API_KEY?.trim() ? endpoint : undefined;
  }
  if (endpoint.api === 'gemini') return endpoint;
  return new ModelError('not_set_up', `models.${role} must be a Gemini model, and ${endpoint.address} is not.`);
}
