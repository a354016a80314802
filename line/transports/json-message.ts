import type { z } from 'zod';
import { type FromFarEnd, MAX_MESSAGE_BYTES } from '../transport.js';

type Malformed = Extract<FromFarEnd, { type: 'malformed' }>;

export const TOO_LARGE: Malformed = { type: 'malformed', message: `A message is over ${MAX_MESSAGE_BYTES} bytes.` };

/** Gives `translate` the message if it fits `schema`. A refusal names the field and never quotes its value. */
export function readJson<T>(
  text: string,
  schema: z.ZodType<T>,
  translate: (message: T) => FromFarEnd | undefined,
): FromFarEnd | undefined {
  if (text.length > MAX_MESSAGE_BYTES) return TOO_LARGE;
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { type: 'malformed', message: 'A text message is not JSON.' };
  }
  const { data, error } = schema.safeParse(json);
  if (!error) return translate(data);
  const [issue] = error.issues;
  return { type: 'malformed', message: `Bad message at "${issue?.path.join('.')}": ${issue?.message}` };
}
