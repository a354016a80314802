import { z } from 'zod';

/** An error as Telnyx sends it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    title: string,
  ) {
    super(title);
  }
}

const number = z.string().regex(/^\+[1-9]\d{6,14}$/);
const codec = z.enum(['PCMU', 'PCMA', 'G722', 'OPUS', 'AMR-WB', 'L16']);
const common = { command_id: z.string().optional(), client_state: z.base64().optional() };
const ringing = { timeout_secs: z.int().min(5).max(600).default(30), time_limit_secs: z.int().max(14_400).optional() };
const silence = { send_silence_when_idle: z.boolean().optional() };
const speech = {
  payload: z.string().min(1).max(3000),
  voice: z.string(),
  language: z.string().optional(),
  service_level: z.enum(['basic', 'premium']).optional(),
  payload_type: z.enum(['text', 'ssml']).optional(),
};

// The defaults are Telnyx's own, with which raw audio goes unheard.
const stream = {
  stream_url: z.url({ protocol: /^wss?$/ }).optional(),
  stream_track: z.enum(['inbound_track', 'outbound_track', 'both_tracks']).default('inbound_track'),
  stream_codec: z.union([codec, z.literal('default')]).default('default'),
  stream_bidirectional_mode: z.enum(['mp3', 'rtp']).default('mp3'),
  stream_bidirectional_codec: codec.default('PCMU'),
  stream_bidirectional_target_legs: z.enum(['both', 'self', 'opposite']).default('opposite'),
};

/** Every request that the stand-in knows. A field that is not listed is refused. */
export const REQUESTS = {
  answer: z.strictObject({ ...common, ...stream, ...silence }),
  reject: z.strictObject({ ...common, cause: z.enum(['CALL_REJECTED', 'USER_BUSY']) }),
  hangup: z.strictObject(common),
  streaming_start: z.strictObject({ ...common, ...stream, stream_url: stream.stream_url.unwrap() }),
  streaming_stop: z.strictObject({ ...common, stream_id: z.string().optional() }),
  transfer: z.strictObject({
    ...common,
    ...ringing,
    to: number,
    from: number.optional(),
    target_leg_client_state: z.base64().optional(),
  }),
  bridge: z.strictObject({ ...common, call_control_id: z.string() }),
  speak: z.strictObject({ ...common, ...speech }),
  gather_using_speak: z.strictObject({
    ...common,
    ...speech,
    maximum_digits: z.int().min(1).max(128).default(128),
    maximum_tries: z.int().min(1).default(3),
    timeout_millis: z.int().positive().default(60_000),
    terminating_digit: z.string().max(1).default('#'),
    valid_digits: z.string().optional(),
  }),
  dial: z.strictObject({
    ...common,
    ...ringing,
    ...stream,
    ...silence,
    connection_id: z.string(),
    from: number,
    to: number,
    answering_machine_detection: z
      .enum(['premium', 'detect', 'detect_beep', 'detect_words', 'greeting_end', 'disabled'])
      .default('disabled'),
  }),
  messages: z.strictObject({ from: number, to: number, text: z.string().min(1).max(1600) }),
  balance: z.undefined(),
};

export type RequestName = keyof typeof REQUESTS;
export type StreamSettings = z.output<z.ZodObject<typeof stream>>;
