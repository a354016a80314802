import { z } from 'zod';
import { parseDuration } from '../engine/time/duration.js';

/** The carrier ends a call here, and a longer one would near Temporal's limit on a history. */
const LONGEST_CALL_MS = 4 * 60 * 60 * 1000;

const duration = z.coerce.string().transform((written, context) => {
  const ms = parseDuration(written);
  if (ms === undefined) context.addIssue(`"${written}" is not a duration. Write it like 30s, 10m or 2h.`);
  return ms ?? z.NEVER;
});

const origin = z
  .url({ protocol: /^https?$/, error: 'An origin is written like https://www.example.com.' })
  .transform((url) => new URL(url).origin);

/** The keys of `riff.yaml` that concern gateways. Durations come out as milliseconds. */
export const gatewayConfigShape = {
  gateway: z
    .strictObject({
      /** For each gateway process. */
      max_calls: z.int().positive().default(250),
      max_call_length: duration
        .refine((ms) => ms >= 1000 && ms <= LONGEST_CALL_MS, 'A call may last from 1s to 4h.')
        .prefault('4h'),
      /** After SIGTERM, how long calls may take to finish before they are moved to another gateway. */
      drain_for: duration.prefault('20s'),
      /** How many proxies stand in front, so that the rate limit sees the caller's own address. */
      proxies: z.int().min(0).default(0),
    })
    .prefault({}),
  public: z
    .strictObject({
      /** The flows that a web page may call with no token, each with the origins of those pages. */
      flows: z.record(z.string(), z.array(origin).min(1)).default({}),
      /** From one address. */
      calls_per_minute: z.int().positive().default(5),
    })
    .prefault({}),
  /** `false` for every flow, or the flows that are not recorded. */
  recording: z.union([z.boolean(), z.strictObject({ except: z.array(z.string()) })]).default(true),
};

export type GatewayConfig = z.output<z.ZodObject<typeof gatewayConfigShape>>;

export function isRecorded({ recording }: Pick<GatewayConfig, 'recording'>, flow: string): boolean {
  return typeof recording === 'boolean' ? recording : !recording.except.includes(flow);
}
