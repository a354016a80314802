import type { ModelUse, VerdictRequest } from '../../engine/call/models.js';
import { isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import { maskText } from '../../engine/sealed.js';
import { startMeter, type Usage } from './metering.js';
import { asModelError, ModelError } from './model-error.js';
import { runProbe } from './probe.js';
import { type Endpoint, findEndpoint, type ModelSetup } from './providers.js';
import type { Chat, ChatReply, ChatRequest, LanguageModels, TalkRequest } from './types.js';

/** Far more than a verdict or a spoken turn, because a model's thinking counts against it too. */
const MAX_TOKENS = 2048;
/** Several minutes of speech. A server that ignores the limit on tokens is cut off here. */
const MAX_TALK_LENGTH = 16_000;
/** Some APIs refuse a conversation that is empty or ends with its own turn. */
const NOTHING_NEW = '(The caller has said nothing more. Go on.)';
const [OPEN, CLOSE] = ['<think>', '</think>'];
const QUOTED_LENGTH = 300;

const PROBE: Omit<VerdictRequest, 'model'> = {
  role: 'classifier',
  system: 'This is a test of the connection. Set ok to true.',
  messages: [{ role: 'user', text: 'Are you there?' }],
  schema: { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'], additionalProperties: false },
};

function chatRequest({ system, messages }: TalkRequest, signal: AbortSignal): ChatRequest {
  const said = messages.filter(({ text }) => text.trim()).map(({ role, text }) => ({ role, text: maskText(text) }));
  if (said.at(-1)?.role !== 'user') said.push({ role: 'user', text: NOTHING_NEW });
  return { system: maskText(system), messages: said, maxTokens: MAX_TOKENS, signal };
}

/** What may be shown of a reply so far. Local reasoning models put their thoughts first, in the text itself. */
function withoutThoughts(reply: string): string {
  const text = reply.trimStart();
  if (!text.startsWith(OPEN)) return OPEN.startsWith(text) ? '' : text;
  return text.includes(CLOSE) ? text.slice(text.indexOf(CLOSE) + CLOSE.length).trimStart() : '';
}

/** Refuses what is no answer at all. Each field is left for the engine to check, so one bad value loses no others. */
function parseVerdict({ text, ended = 'stop' }: ChatReply, schema: JsonObject): Json {
  const refuse = (fault: string) => {
    const quoted = text ? `: ${text.slice(0, QUOTED_LENGTH)}` : '.';
    return new ModelError('bad_reply', `The model's reply ${fault}${quoted}`);
  };
  if (ended !== 'stop') throw refuse(`ended early (${ended})`);
  const json = withoutThoughts(text).replace(/^```(?:json)?|```\s*$/g, '');
  if (!json.trim()) throw refuse('was empty');
  let value: Json;
  try {
    value = JSON.parse(json);
  } catch {
    throw refuse('was not JSON');
  }
  if (schema.type !== 'object') return value;
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = isJsonObject(value) ? Object.keys(value) : undefined;
  if (!fields || (required.length > 0 && !fields.some((field) => required.includes(field)))) {
    throw refuse('did not fit the schema');
  }
  return value;
}

export async function createLanguageModels(setup: ModelSetup): Promise<LanguageModels> {
  // Loaded now, so that no caller's deadline is spent on an SDK.
  const openers = new Map(await Promise.all(setup.apis.map(async (api) => [api, await api.loadChat?.()] as const)));
  const chats = new Map<string, Chat>();

  function chatWith(endpoint: Endpoint): Chat {
    const chat = chats.get(endpoint.address) ?? openers.get(endpoint.api)?.(endpoint);
    if (!chat) throw new ModelError('unknown_model', `${endpoint.api.name} has no language models.`);
    chats.set(endpoint.address, chat);
    return chat;
  }

  /** Runs `work`, which reports usage as it learns of it, so that a failed request is still priced. */
  async function metered<T>(
    role: ModelUse['role'],
    address: string,
    signal: AbortSignal,
    work: (chat: Chat, count: (usage: Usage | undefined) => void) => Promise<T>,
  ): Promise<{ value: T; use: ModelUse }> {
    const endpoint = findEndpoint(address, setup);
    if (endpoint instanceof ModelError) {
      endpoint.use = { role, model: address, latency_ms: 0, error: endpoint.message };
      throw endpoint;
    }
    const finish = startMeter(role, endpoint);
    let usage: Usage | undefined;
    try {
      const value = await work(chatWith(endpoint), (counted) => {
        usage = counted ?? usage;
      });
      return { value, use: finish(usage) };
    } catch (thrown) {
      const error = asModelError(thrown, endpoint, signal);
      error.use = finish(usage, error.message);
      throw error;
    }
  }

  const verdict: LanguageModels['verdict'] = (request, signal) =>
    metered(request.role, request.model, signal, async (chat, count) => {
      const reply = await chat.json(chatRequest(request, signal), request.schema);
      count(reply.usage);
      return parseVerdict(reply, request.schema);
    });

  const talk: LanguageModels['talk'] = (request, onText, signal) =>
    metered('talker', request.model, signal, async (chat, count) => {
      let [reply, told, ended] = ['', 0, 'the stream was cut'];
      try {
        for await (const piece of chat.stream(chatRequest(request, signal))) {
          if (signal.aborted) return;
          count(piece.usage);
          reply += piece.text;
          ended = piece.ended ?? ended;
          if (reply.length > MAX_TALK_LENGTH) throw new ModelError('bad_reply', "The model's reply was far too long.");
          const words = withoutThoughts(reply);
          if (words.length > told) onText(words.slice(told));
          told = words.length;
        }
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      if (signal.aborted) return;
      if (ended !== 'stop') throw new ModelError('bad_reply', `The model's reply ended early (${ended}).`);
      if (told === 0) throw new ModelError('bad_reply', "The model's reply was empty.");
    }).then(
      ({ use }) => use,
      (error: ModelError) => error.use ?? { role: 'talker', model: request.model, latency_ms: 0, error: error.message },
    );

  return {
    verdict,
    talk,
    needs(address) {
      const endpoint = findEndpoint(address, setup);
      return endpoint instanceof ModelError ? endpoint.message : undefined;
    },
    probe: (model) => runProbe(model, (signal) => verdict({ ...PROBE, model }, signal)),
  };
}
