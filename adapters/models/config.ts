import { z } from 'zod';

const DEFAULT_LANGUAGE_MODEL = 'gemini-3.5-flash-lite';
const address = z.string().trim().min(1);
const dollars = z.number().nonnegative();

/** US dollars for a million tokens, or for a minute of audio where the model reports no tokens. */
const price = z.strictObject({ input: dollars.optional(), output: dollars.optional(), per_minute: dollars.optional() });
export type Price = z.infer<typeof price>;

const provider = z.strictObject({
  base_url: z.url({ protocol: /^https?$/ }).optional(),
  /** The name of the variable that holds the key, never the key. */
  api_key_env: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, 'must be the name of an environment variable, such as MY_API_KEY, not the key itself')
    .optional(),
  /** How a verdict's shape is asked for. `json_object` suits servers that refuse a schema. */
  structured_output: z.enum(['json_schema', 'json_object']).optional(),
});
export type ProviderSettings = z.infer<typeof provider>;

/** Three top-level keys of riff.yaml. */
export const modelSettings = z.object({
  models: z
    .strictObject({
      classifier: address.default(DEFAULT_LANGUAGE_MODEL),
      director: address.default(DEFAULT_LANGUAGE_MODEL),
      talker: address.default(DEFAULT_LANGUAGE_MODEL),
      voice: address.default('gemini-3.8-flash-lite-tts'),
      transcriber: address.default('gemini-3.5-transcribe-live'),
    })
    .prefault({}),
  providers: z.record(z.string(), provider).default({}),
  prices: z.record(z.string(), price).default({}),
});

export type ModelSettings = z.infer<typeof modelSettings>;
