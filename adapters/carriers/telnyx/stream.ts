import { z } from 'zod';
import { type Codec, LINE_RATE } from '../../../engine/audio/g711.js';
import {
  type FromFarEnd,
  readJson,
  type ToFarEnd,
  type Translator,
  type Wire,
  type WireMessage,
} from '../../../line/transport.js';
import { ownerOf } from './client-state.js';

/** Telnyx writes its counters as decimal strings. */
const counter = z.union([z.string().regex(/^\d{1,12}$/), z.int().nonnegative()]).nullish();
const label = z.string().max(200);

const numbered = <Event extends string, Shape extends z.ZodRawShape>(event: Event, shape: Shape) =>
  z.object({ event: z.literal(event), sequence_number: counter, ...shape });

const startMessage = numbered('start', {
  start: z.object({
    call_control_id: z.string(),
    client_state: z.string().nullish(),
    media_format: z.object({ encoding: label, sample_rate: z.coerce.number().optional() }).nullish(),
  }),
});

const known = z.discriminatedUnion('event', [
  startMessage,
  numbered('media', {
    media: z.object({ track: label.nullish(), chunk: counter, payload: z.string().regex(/^[\w+/-]*={0,2}$/) }),
  }),
  numbered('dtmf', { occurred_at: label.nullish(), dtmf: z.object({ digit: z.string().regex(/^[0-9*#A-D]$/i) }) }),
  numbered('mark', { mark: z.object({ name: label }) }),
  numbered('stop', {}),
  numbered('error', {
    payload: z.object({ code: z.coerce.string(), title: z.string(), detail: z.string().nullish() }).partial().nullish(),
  }),
]);
const EVENTS: string[] = known.options.map(({ shape }) => shape.event.value);

// `connected`, and any event that Telnyx adds later, mean nothing to a call.
const envelope = z.custom<{ event: string }>(
  (json) => typeof json === 'object' && json !== null && 'event' in json && typeof json.event === 'string',
  'expected an object with an "event"',
);
const streamMessage = envelope
  .transform((json): unknown => (EVENTS.includes(json.event) ? json : undefined))
  .pipe(known.optional());

type Message = z.infer<typeof known>;

/** A message that this many later ones have passed is taken as lost. */
const MAX_OVERTAKEN = 10;

class TelnyxTranslator implements Translator {
  readonly transport = 'telnyx';
  readonly displays = false;
  /** As `stream_bidirectional_codec` asks. */
  readonly codec = 'PCMU';
  readonly noAudio?: string;
  private readonly leg: string;
  /** Read from the stream: Telnyx falls back to the call's own codec when it cannot give the one asked for. */
  private readonly inbound: Codec | undefined;
  private next = { chunk: 0, position: 0 };
  private readonly sequence = { highest: 0, missing: 0, since: 0 };

  constructor({ start, sequence_number }: z.infer<typeof startMessage>) {
    const { encoding = 'PCMU', sample_rate = LINE_RATE } = start.media_format ?? {};
    const codec = encoding.toUpperCase();
    this.leg = start.call_control_id;
    this.sequence.highest = Number(sequence_number ?? 0);
    if (sample_rate === LINE_RATE && (codec === 'PCMU' || codec === 'PCMA')) this.inbound = codec;
    else
      this.noAudio = `The caller's audio is ${encoding} at ${sample_rate} Hz, so only keys work. Allow only PCMU and PCMA on the Telnyx application.`;
  }

  read(message: WireMessage): FromFarEnd | undefined {
    const text = typeof message === 'string' ? message : new TextDecoder().decode(message);
    return readJson(text, streamMessage, (parsed) => parsed && this.translate(parsed));
  }

  write(message: ToFarEnd): WireMessage | undefined {
    if (message.type === 'mark') return JSON.stringify({ event: 'mark', mark: { name: message.name } });
    if (message.type === 'clear') return '{"event":"clear"}';
    if (message.type !== 'audio') return undefined;
    const { buffer, byteOffset, length } = message.audio;
    return `{"event":"media","media":{"payload":"${Buffer.from(buffer, byteOffset, length).toString('base64')}"}}`;
  }

  private translate(message: Message): FromFarEnd | undefined {
    const sequence = Number(message.sequence_number ?? 0);
    const early = sequence > 0 && this.overtook(sequence);
    switch (message.event) {
      case 'start':
        if (message.start.call_control_id === this.leg) return undefined;
        return { type: 'malformed', message: 'The stream belongs to another call.', fatal: true };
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

export function openStream(message: WireMessage) {
  try {
    const first = startMessage.parse(JSON.parse(String(message)));
    const { call_control_id: leg, client_state } = first.start;
    return { ...ownerOf(leg, client_state), leg, translator: new TelnyxTranslator(first) };
  } catch {
    return undefined;
  }
}

export function wire(call: string, codec: Codec): Wire {
  let sequence = 1;
  const json = (event: string, body: object) =>
    JSON.stringify({ event, sequence_number: String(++sequence), stream_id: call, ...body });
  const start = { call_control_id: call, media_format: { encoding: codec } };
  return {
    translator: new TelnyxTranslator({ event: 'start', sequence_number: sequence, start }),
    codec,
    returnsClearedMarks: true,
    audio: (index, audio) =>
      json('media', {
        media: { track: 'inbound', chunk: String(index + 1), payload: Buffer.from(audio).toString('base64') },
      }),
    key: (digit, _press, now) => json('dtmf', { occurred_at: new Date(now).toISOString(), dtmf: { digit } }),
    mark: (name) => json('mark', { mark: { name } }),
    hangup: () => json('stop', { stop: { call_control_id: call } }),
    parse(data) {
      const { event, media, mark } = JSON.parse(String(data));
      if (event === 'media') return { type: 'audio', audio: Buffer.from(media.payload, 'base64') };
      return event === 'mark' ? { type: 'mark', name: mark.name } : { type: event };
    },
  };
}
