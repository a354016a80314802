import { z } from 'zod';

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
export const modelsConfigShape = (defaultLanguageModel: string) => ({
  models: z
    .strictObject({
      classifier: address.default(defaultLanguageModel),
      director: address.default(defaultLanguageModel),
      talker: address.default(defaultLanguageModel),
      /** These two default to the models of the API that `speech` chooses. */
      voice: address.optional(),
      transcriber: address.optional(),
    })
    .prefault({}),
  providers: z.record(z.string(), provider).default({}),
  prices: z.record(z.string(), price).default({}),
});

export type ModelSettings = z.infer<z.ZodObject<ReturnType<typeof modelsConfigShape>>>;
