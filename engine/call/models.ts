import type { JsonObject } from '../json.js';

export interface ChatMessage {
  role: 'user' | 'assistant';
  text: string;
}

/** A question whose answer must fit a JSON Schema. The engine still checks what comes back. */
export interface VerdictRequest {
  role: 'classifier' | 'director';
  model: string;
  system: string;
  messages: ChatMessage[];
  schema: JsonObject;
}

/** Evidence of one request to a model. It is part of the trace format, hence the field names. */
export interface ModelUse {
  role: 'classifier' | 'director' | 'talker' | 'voice' | 'transcriber';
  /** The one that really ran. */
  model: string;
  latency_ms: number;
  input_tokens?: number;
  output_tokens?: number;
  /** Absent when the model has no price in configuration. */
  cost_usd?: number;
  /** The provider's own words. */
  error?: string;
}
