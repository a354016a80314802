import type { Codec } from '../engine/audio/g711.js';
import { type ClientMessage, microphoneFrame, type ServerMessage } from '../line/browser.js';
import type { Translator, WireMessage } from '../line/transport.js';
import { BrowserTranslator } from '../line/transports/browser.js';
import { TelnyxTranslator } from '../line/transports/telnyx.js';

export type WireName = 'browser' | 'telnyx';
export const WIRE_NAMES: WireName[] = ['browser', 'telnyx'];

export type Received = { type: 'audio'; audio: Uint8Array } | ServerMessage;

/** The far end's side of one socket: the messages that a browser or a carrier would write and read. */
export interface Wire {
  /** The near end's side of the same socket. */
  translator: Translator;
  /** Of the caller's audio. */
  codec: Codec;
  /** A carrier returns the marks that a clear dropped. */
  returnsClearedMarks: boolean;
  opening(): WireMessage[];
  /** Frames are equally long, and `index` counts them from 0. */
  audio(index: number, audio: Uint8Array): WireMessage;
  key(key: string, press: number, now: number): WireMessage;
  mark(name: string): WireMessage;
  /** What the socket carries when the caller hangs up. */
  hangup(): WireMessage;
  parse(data: WireMessage): Received;
}

function browserWire(call: string): Wire {
  const json = (message: ClientMessage) => JSON.stringify(message);
  return {
    translator: new BrowserTranslator({ call, resume: '' }),
    codec: 'PCMU',
    returnsClearedMarks: false,
    opening: () => [],
    audio: (index, audio) => microphoneFrame(index * audio.length, audio),
    key: (key, id) => json({ type: 'key', key, id }),
    mark: (name) => json({ type: 'mark', name }),
    hangup: () => json({ type: 'hangup' }),
    parse: (data) => (typeof data === 'string' ? JSON.parse(data) : { type: 'audio', audio: data }),
  };
}

function telnyxWire(call: string, codec: Codec): Wire {
  let sequence = 0;
  const json = (event: string, body: object) =>
    JSON.stringify({ event, sequence_number: String(++sequence), stream_id: call, ...body });
  return {
    translator: new TelnyxTranslator({ callControlId: call }),
    codec,
    returnsClearedMarks: true,
    opening: () => [
      JSON.stringify({ event: 'connected', version: '1.0.0' }),
      json('start', {
        start: { call_control_id: call, media_format: { encoding: codec, sample_rate: 8000, channels: 1 } },
      }),
    ],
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

export const openWire = (name: WireName, call: string, codec: Codec = 'PCMU'): Wire =>
  name === 'browser' ? browserWire(call) : telnyxWire(call, codec);
