import { isJsonObject, type Json, type JsonObject } from '../../engine/json.js';
import { ModelError } from './model-error.js';
import type { ChatReply } from './types.js';

const [OPEN, CLOSE] = ['<think>', '</think>'];
const QUOTED_LENGTH = 300;

/** What may be shown of a reply so far. Local reasoning models put their thoughts first, in the text itself. */
export function withoutThoughts(reply: string): string {
  const text = reply.trimStart();
  if (!text.startsWith(OPEN)) return OPEN.startsWith(text) ? '' : text;
  return text.includes(CLOSE) ? text.slice(text.indexOf(CLOSE) + CLOSE.length).trimStart() : '';
}

/** Refuses what is no answer at all. Each field is left for the engine to check, so one bad value loses no others. */
export function parseVerdict({ text, ended = 'stop' }: ChatReply, schema: JsonObject): Json {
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
