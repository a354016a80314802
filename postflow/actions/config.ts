import { z } from 'zod';
import { WEBHOOK_EVENTS } from '../../engine/actions/messages.js';

/** The keys of `riff.yaml` that concern work after calls. */
export const actionsConfigShape = {
  callbacks: z
    .strictObject({
      /** How many callbacks may be ringing or talking at one time, across all workers. */
      at_once: z.int().min(1).max(1000).default(5),
    })
    .prefault({}),
  webhooks: z
    .array(
      z.strictObject({
        url: z.url({ protocol: /^https?$/, error: 'Write an http or https address.' }),
        /** The environment variable that holds the signing secret. */
        secret_env: z
          .string()
          .regex(/^[A-Z_][A-Z0-9_]*$/, 'Give the name of an environment variable, not the secret.')
          .default('RIFF_WEBHOOK_SECRET'),
        events: z.array(z.enum(WEBHOOK_EVENTS)).default([...WEBHOOK_EVENTS]),
      }),
    )
    .default([]),
  retention: z
    .strictObject({
      /** Finished calls and closed actions older than this are deleted. Default: kept for ever. */
      days: z.int().min(1).optional(),
    })
    .prefault({}),
};

export type ActionsConfig = z.output<z.ZodObject<typeof actionsConfigShape>>;
