import type { ChatMessage } from '../../engine/call/models.js';
import type { JsonObject } from '../../engine/json.js';
import type { Usage } from './metering.js';

export interface ChatRequest {
  system: string;
  /** Never empty, and the last is the user's. */
  messages: ChatMessage[];
  maxTokens: number;
  signal: AbortSignal;
}

/** A whole reply, or one piece of a streamed one. */
export interface ChatReply {
  text: string;
  usage?: Usage | undefined;
  /** On the last piece: `stop`, or the provider's reason for ending early. */
  ended?: string | undefined;
}

/** One provider's API, reduced to the two requests that Riff makes. Errors are the SDK's own. */
export interface Chat {
  json(request: ChatRequest, schema: JsonObject): Promise<ChatReply>;
  stream(request: ChatRequest): AsyncIterable<ChatReply>;
}
