import {
  type GenerateContentConfig,
  type GenerateContentParameters,
  type GenerateContentResponse,
  ThinkingLevel,
} from '@google/genai';
import { isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import type { Endpoint } from '../models/providers.js';
import type { Chat, ChatReply, ChatRequest } from '../models/types.js';
import { endingOf, GeminiClient, usageOf } from './client.js';

const PLAIN_KEYWORDS = '$id $ref $anchor type format title description enum minItems maxItems minimum maximum required';
const SCHEMA_KEYWORDS = 'items prefixItems anyOf oneOf additionalProperties';

/** Only the keywords that Gemini documents. The engine checks the rest itself. */
function supported(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(supported);
  if (!isJsonObject(schema)) return schema;
  const kept: JsonObject = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === 'const') kept.enum = [value];
    else if (PLAIN_KEYWORDS.split(' ').includes(keyword)) kept[keyword] = value;
    else if (SCHEMA_KEYWORDS.split(' ').includes(keyword)) kept[keyword] = supported(value);
    else if ((keyword === 'properties' || keyword === '$defs') && isJsonObject(value)) {
      kept[keyword] = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, supported(inner)]));
    }
  }
  return kept;
}

/** A caller is waiting. Each family has its own way to think least, and refuses the others'. */
function leastThinking(model: string): GenerateContentConfig {
  if (/^gemini-2\.5-flash/.test(model)) return { thinkingConfig: { thinkingBudget: 0 } };
  if (/^gemini-3/.test(model) && !model.includes('lite'))
    return { thinkingConfig: { thinkingLevel: ThinkingLevel.LOW } };
  return {};
}

function replyOf(response: GenerateContentResponse): ChatReply {
  const parts = response.candidates?.[0]?.content?.parts ?? [];
  const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
  return { text, usage: usageOf(response), ended: endingOf(response) };
}

export function geminiChat(endpoint: Endpoint): Chat {
  const { models } = new GeminiClient(endpoint);
  const parameters = (request: ChatRequest, config?: GenerateContentConfig): GenerateContentParameters => ({
    model: endpoint.model,
    contents: request.messages.map(({ role, text }) => ({
      role: role === 'user' ? 'user' : 'model',
      parts: [{ text }],
    })),
    config: {
      ...(request.system && { systemInstruction: request.system }),
      maxOutputTokens: request.maxTokens,
      // Not `httpOptions.timeout`: the service refuses one under ten seconds.
      abortSignal: request.signal,
      automaticContinuation: false,
      ...leastThinking(endpoint.model),
      ...config,
    },
  });
  return {
    async json(request, schema) {
      const config = { responseMimeType: 'application/json', responseJsonSchema: supported(schema) };
      return replyOf(await models.generateContent(parameters(request, config)));
    },
    async *stream(request) {
      for await (const piece of await models.generateContentStream(parameters(request))) yield replyOf(piece);
    },
  };
}
