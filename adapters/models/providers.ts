import type { ModelSettings, Price, ProviderSettings } from './config.js';
import { ModelError } from './model-error.js';
import type { Chat } from './types.js';

/** One vendor's protocol, which several providers may serve. Every command reads this, so its SDK loads on demand. */
export interface ModelApi {
  /** For messages. In lower case, it is the value of `speech.voice` and `speech.recogniser`. */
  name: string;
  providers: KnownProvider[];
  /** Whether it is the protocol of the providers that a project adds in riff.yaml. */
  servesAddedProviders?: boolean;
  /** By model. `prices` in riff.yaml adds to them, and wins. */
  listPrices?: Record<string, Price>;
  /** In an error's text, this means a bad key, whatever the status. */
  badKeyText?: string;
  loadChat?(): Promise<(endpoint: Endpoint) => Chat>;
}

interface KnownProvider extends ProviderSettings {
  /** What an address may have before its slash. The empty name takes addresses with no slash. */
  names: [string, ...string[]];
  base_url: string;
  urlVariable: string;
}

/** All that an address is looked up in. */
export interface ModelSetup<Api = ModelApi, Settings = ModelSettings> {
  apis: Api[];
  settings: Settings;
  env: NodeJS.ProcessEnv;
}

/** Where one model is, and how to be let in. */
export interface Endpoint {
  api: ModelApi;
  /** As the flow or configuration wrote it. */
  address: string;
  /** As the provider knows it. */
  model: string;
  baseUrl: string;
  apiKey: string | undefined;
  keyVariable: string;
  structuredOutput: NonNullable<ProviderSettings['structured_output']>;
  price: Price | undefined;
}

/** Who serves an address, whether or not they are set up. `own` is what riff.yaml says of them. */
export function providerOf<Api extends ModelApi>(address: string, { apis, settings }: ModelSetup<Api>) {
  const written = address.slice(0, Math.max(0, address.indexOf('/'))).toLowerCase();
  const known = apis.flatMap(({ providers }) => providers).find(({ names }) => names.includes(written));
  const api = apis.find((api) => (known ? api.providers.includes(known) : api.servesAddedProviders));
  const names = known?.names ?? [written];
  const own = Object.entries(settings.providers).find(([name]) => names.includes(name.toLowerCase()))?.[1];
  return { api, name: names[0], known, own };
}

/** The endpoint of `provider/model`, or an error that says what must be set up first. */
export function findEndpoint(address: string, setup: ModelSetup): Endpoint | ModelError {
  const { api, name, known, own } = providerOf(address, setup);
  const { apis, env, settings } = setup;
  const baseUrl = (known && env[known.urlVariable]?.trim()) || own?.base_url || known?.base_url;
  const needs = (what: string) => new ModelError('not_set_up', `The model ${address} needs ${what}.`);
  if (!api || !baseUrl) return needs(`an OpenAI-compatible address: set providers.${name}.base_url in riff.yaml`);
  if (!/^https?:\/\/./i.test(baseUrl)) return needs(`${known?.urlVariable} to start with http:// or https://`);
  const keyVariable = own?.api_key_env ?? known?.api_key_env;
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  if (keyVariable && !apiKey) return needs(`a key: set ${keyVariable}`);
  const model = address.slice(address.indexOf('/') + 1);
  const tables = [...apis.map(({ listPrices }) => listPrices), settings.prices];
  const prices = new Map(tables.flatMap((table) => Object.entries(table ?? {})));
  return {
    api,
    address,
    model,
    baseUrl,
    apiKey,
    keyVariable: keyVariable ?? `providers.${name}.api_key_env`,
    structuredOutput: own?.structured_output ?? known?.structured_output ?? 'json_schema',
    price: prices.get(address) ?? prices.get(model),
  };
}
