import { z } from 'zod';
import { type Codec, LINE_RATE } from '../../engine/audio/g711.js';
import type { FromFarEnd, ToFarEnd, Translator, WireMessage } from '../transport.js';
import { readJson } from './json-message.js';

/** Telnyx writes its counters as decimal strings. */
const counter = z.union([z.string().regex(/^\d{1,12}$/), z.int().nonnegative()]).nullish();
const label = z.string().max(200);
const EVENTS = ['start', 'media', 'dtmf', 'mark', 'stop', 'error'];

const known = z.discriminatedUnion('event', [
  z.object({
    event: z.literal('start'),
    sequence_number: counter,
    start: z.object({
      call_control_id: z.string().nullish(),
      media_format: z.object({ encoding: label, sample_rate: z.coerce.number().optional() }).nullish(),
    }),
  }),
  z.object({
    event: z.literal('media'),
    sequence_number: counter,
    media: z.object({ track: label.nullish(), chunk: counter, payload: z.string().regex(/^[\w+/-]*={0,2}$/) }),
  }),
  z.object({
    event: z.literal('dtmf'),
    sequence_number: counter,
    occurred_at: label.nullish(),
    dtmf: z.object({ digit: z.string().regex(/^[0-9*#A-D]$/i) }),
  }),
  z.object({ event: z.literal('mark'), sequence_number: counter, mark: z.object({ name: label }) }),
  z.object({ event: z.literal('stop'), sequence_number: counter }),
  z.object({
    event: z.literal('error'),
    sequence_number: counter,
    payload: z.object({ code: z.coerce.string(), title: z.string(), detail: z.string().nullish() }).partial().nullish(),
  }),
]);

// `connected`, and any event that Telnyx adds later, mean nothing to a call.
const envelope = z.custom<{ event: string }>(
  (json) => typeof json === 'object' && json !== null && 'event' in json && typeof json.event === 'string',
  'expected an object with an "event"',
);
const streamMessage = envelope
  .transform((json): unknown => (EVENTS.includes(json.event) ? json : undefined))
  .pipe(known.optional());

type Message = z.infer<typeof known>;

const CODECS = new Map<string, Codec>([
  ['PCMU', 'PCMU'],
  ['PCMA', 'PCMA'],
]);

/** A message that this many later ones have passed is taken as lost. */
const MAX_OVERTAKEN = 10;

export class TelnyxTranslator implements Translator {
  readonly transport = 'telnyx';
  readonly displays = false;
  readonly codec: Codec;
  started = false;
  private readonly callControlId: string;
  /** Read from the stream: Telnyx falls back to the call's own codec when it cannot give the one asked for. */
  private inbound: Codec | undefined;
  private next = { chunk: 0, position: 0 };
  private sequence = { highest: 0, missing: 0, since: 0 };

  /** `codec` is the stream's `stream_bidirectional_codec`. */
  constructor(options: { callControlId: string; codec?: Codec }) {
    this.callControlId = options.callControlId;
    this.codec = options.codec ?? 'PCMU';
  }

  read(message: WireMessage): FromFarEnd | undefined {
    const text = typeof message === 'string' ? message : new TextDecoder().decode(message);
    return readJson(text, streamMessage, (parsed) => parsed && this.translate(parsed));
  }

  write(message: ToFarEnd): WireMessage | undefined {
    switch (message.type) {
      case 'audio': {
        const { buffer, byteOffset, length } = message.audio;
        return `{"event":"media","media":{"payload":"${Buffer.from(buffer, byteOffset, length).toString('base64')}"}}`;
      }
      case 'mark':
        return JSON.stringify({ event: 'mark', mark: { name: message.name } });
      case 'clear':
        return '{"event":"clear"}';
      default:
        return undefined;
    }
  }

  private translate(message: Message): FromFarEnd | undefined {
    const sequence = Number(message.sequence_number ?? 0);
    const early = sequence > 0 && this.overtook(sequence);
    switch (message.event) {
      case 'start':
        return this.start(message.start);
      case 'media':
        return this.media(message.media);
      case 'dtmf': {
        const key = message.dtmf.digit.toUpperCase();
        // Two presses can share a time, and a new stream can count from 1 again, so a press is known by both.
        const id = sequence > 0 ? `${sequence} ${message.occurred_at} ${key}` : undefined;
        return { type: 'key', key, id, order: { at: Date.parse(message.occurred_at ?? '') || 0, sequence, early } };
      }
      case 'mark':
        return { type: 'mark', name: message.mark.name };
      case 'stop':
        return { type: 'stopped' };
      case 'error': {
        const { code, title, detail } = message.payload ?? {};
        return { type: 'carrier_error', message: `Telnyx: ${[code, title, detail].join(' ').trim().slice(0, 300)}` };
      }
    }
  }

  private start({ call_control_id, media_format }: Extract<Message, { event: 'start' }>['start']): FromFarEnd {
    if (call_control_id !== this.callControlId) {
      return { type: 'malformed', message: 'The stream belongs to another call.', fatal: true };
    }
    const { encoding = 'PCMU', sample_rate = LINE_RATE } = media_format ?? {};
    this.inbound = sample_rate === LINE_RATE ? CODECS.get(encoding.toUpperCase()) : undefined;
    this.started = true;
    if (this.inbound) return { type: 'started' };
    return {
      type: 'started',
      noAudio: `The caller's audio is ${encoding} at ${sample_rate} Hz, so only keys work. Allow only PCMU and PCMA on the Telnyx application.`,
    };
  }

  private media({ track, chunk, payload }: Extract<Message, { event: 'media' }>['media']): FromFarEnd | undefined {
    if (!this.inbound || track === 'outbound') return undefined;
    const audio = Buffer.from(payload, 'base64');
    if (audio.length === 0) return undefined;
    // `chunk` is documented as the order. The unit of `timestamp` is not, so it is not used.
    const number = Number(chunk ?? this.next.chunk);
    const position = this.next.position + (number - this.next.chunk) * audio.length;
    if (number >= this.next.chunk) this.next = { chunk: number + 1, position: position + audio.length };
    return { type: 'audio', audio, codec: this.inbound, position };
  }

  /** Notes a message's number, and says whether one before it has yet to come. */
  private overtook(number: number): boolean {
    const seen = this.sequence;
    if (number > seen.highest + 1) {
      seen.missing += number - seen.highest - 1;
      seen.since = number;
    } else if (number < seen.highest) {
      seen.missing = Math.max(0, seen.missing - 1);
    }
    seen.highest = Math.max(seen.highest, number);
    if (seen.highest > seen.since + MAX_OVERTAKEN) seen.missing = 0;
    return seen.missing > 0;
  }
}
