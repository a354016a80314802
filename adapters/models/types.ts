import type { ChatMessage, ModelUse, VerdictRequest } from '../../engine/call/models.js';
import type { Json, JsonObject } from '../../engine/json.js';
import type { Usage } from './metering.js';

/** Every language model, by its address, such as `provider/model`. Failures are `ModelError`s. */
export interface LanguageModels {
  /** What must be set before this model can be asked, as a sentence, or undefined if nothing. */
  needs(address: string): string | undefined;
  /** One attempt. The value is JSON of the schema's general shape; the engine checks each field. */
  verdict(request: VerdictRequest, signal: AbortSignal): Promise<Verdict>;
  /** Streams the Talker's words. It never rejects: a failure is in the result's `error`. Aborting is no failure. */
  talk(request: TalkRequest, onText: (delta: string) => void, signal: AbortSignal): Promise<ModelUse>;
  /** Asks the model for one tiny verdict. */
  probe(address: string): Promise<Probe>;
}

export interface TalkRequest {
  model: string;
  system: string;
  messages: ChatMessage[];
}

export interface Verdict {
  value: Json;
  use: ModelUse;
}

/** One line of `riff doctor`. */
export interface Probe {
  name: string;
  /** `off`: not configured, so not tried. */
  status: 'ok' | 'failed' | 'off';
  /** On failure, the provider's own words. */
  detail: string;
  fix?: string;
}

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
