import type { ModelSettings, ProviderSettings } from './config.js';
import { ModelError } from './model-error.js';

/** Where one model is, and how to be let in. */
export interface Endpoint {
  api: 'gemini' | 'openai';
  /** As the flow or configuration wrote it. */
  address: string;
  /** As the provider knows it. */
  model: string;
  baseUrl: string;
  apiKey: string | undefined;
  keyVariable: string;
  structuredOutput: NonNullable<ProviderSettings['structured_output']>;
}

interface KnownProvider extends ProviderSettings {
  base_url: string;
  urlVariable: string;
}

const GEMINI: KnownProvider = {
  base_url: 'https://generativelanguage.googleapis.com',
  urlVariable: 'GOOGLE_GEMINI_BASE_URL',
  api_key_env: 'GEMINI_API_KEY',
};

const KNOWN = new Map<string, KnownProvider>([
  ['gemini', GEMINI],
  ['openai', { base_url: 'https://api.openai.com/v1', urlVariable: 'OPENAI_BASE_URL', api_key_env: 'OPENAI_API_KEY' }],
  [
    'groq',
    {
      base_url: 'https://api.groq.com/openai/v1',
      urlVariable: 'GROQ_BASE_URL',
      api_key_env: 'GROQ_API_KEY',
      // Only some of its models take a schema.
      structured_output: 'json_object',
    },
  ],
  ['ollama', { base_url: 'http://127.0.0.1:11434/v1', urlVariable: 'OLLAMA_BASE_URL' }],
]);

/** `models/` is how Google's own documentation prefixes a name. */
const GEMINI_NAMES = ['gemini', 'google', 'models'];

function parse(address: string): { provider: string; model: string } {
  const slash = address.indexOf('/');
  const provider = slash < 0 ? 'gemini' : address.slice(0, slash).toLowerCase();
  return { provider: GEMINI_NAMES.includes(provider) ? 'gemini' : provider, model: address.slice(slash + 1) };
}

/** The endpoint of `provider/model`, or an error that says what must be set up first. */
export function findEndpoint(address: string, settings: ModelSettings, env: NodeJS.ProcessEnv): Endpoint | ModelError {
  const { provider, model } = parse(address);
  const known = KNOWN.get(provider);
  const own = Object.entries(settings.providers).find(([name]) => parse(`${name}/`).provider === provider)?.[1];
  const baseUrl = (known && env[known.urlVariable]?.trim()) || own?.base_url || known?.base_url;
  const needs = (what: string) => new ModelError('not_set_up', `The model ${address} needs ${what}.`);
  if (!baseUrl) {
    return needs(`an OpenAI-compatible address: set providers.${provider}.base_url in riff.yaml`);
  }
  if (!/^https?:\/\/./i.test(baseUrl)) return needs(`${known?.urlVariable} to start with http:// or https://`);
  const keyVariable = own?.api_key_env ?? known?.api_key_env;
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  if (keyVariable && !apiKey) return needs(`a key: set ${keyVariable}`);
  return {
    api: provider === 'gemini' ? 'gemini' : 'openai',
    address,
    model,
    baseUrl,
    apiKey,
    keyVariable: keyVariable ?? `providers.${provider}.api_key_env`,
    structuredOutput: own?.structured_output ?? known?.structured_output ?? 'json_schema',
  };
}
