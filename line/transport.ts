import type { z } from 'zod';
import type { Codec } from '../engine/audio/g711.js';
import type { Transport } from '../engine/call/input.js';

/** A socket's text or binary frame. */
export type WireMessage = string | Uint8Array;

/** Holds 8 s of base64 audio, far more than any far end sends at once. Give it to the socket server as its limit too. */
export const MAX_MESSAGE_BYTES = 96 * 1024;

export interface KeyPress {
  type: 'key';
  key: string;
  /** The same only when one press is delivered again. */
  id?: string;
  /** Where messages can overtake each other: this one's place, and whether an earlier one is still on its way. */
  order?: { at: number; sequence: number; early: boolean };
}

export type FromFarEnd =
  /** `position` counts samples on the far end's clock, from any origin. */
  | { type: 'audio'; audio: Uint8Array; codec: Codec; position: number }
  | KeyPress
  | { type: 'text'; text: string; id?: string }
  | { type: 'typing' }
  | { type: 'mark'; name: string }
  | { type: 'hangup' }
  /** The stream is over, though the call may not be. */
  | { type: 'stopped' }
  /** The far end's own report of trouble. */
  | { type: 'carrier_error'; message: string }
  /** `fatal`: nothing more on this socket can be trusted or understood. `message` never quotes the input. */
  | { type: 'malformed'; message: string; fatal?: boolean };

/** A later caption with the same `id` replaces an earlier one, and an empty one removes it. Sensitive words are masked. */
export interface Caption {
  type: 'caption';
  id: string;
  who: 'riff' | 'caller';
  text: string;
  final: boolean;
}

/** Sent whenever a field changes. */
export interface Status {
  type: 'status';
  /** `listening`: all speech has been heard and it is the caller's turn. `hearing`: the caller is mid-utterance. */
  line: 'speaking' | 'listening' | 'hearing' | 'waiting';
  state: string;
  stage: string;
  /** The keys that mean something now. */
  keys: { key: string; name: string }[];
  /** Keys, typed lines and utterances dealt with on this socket, ignored ones included. */
  heard: number;
  /** Timers that have run out on this socket. */
  timeouts: number;
}

export type ToFarEnd =
  | { type: 'ready' }
  | { type: 'audio'; audio: Uint8Array }
  /** To be sent back once all audio that came before it has been played. */
  | { type: 'mark'; name: string }
  /** Stop playing, and drop all queued audio and marks. */
  | { type: 'clear' }
  /** A message was refused. The call goes on, unless `end` follows. */
  | { type: 'error'; message: string }
  /** The call is over and the socket is about to close. Do not reconnect. */
  | { type: 'end'; outcome: string }
  | Caption
  | Status;

/** One socket's vocabulary, and nothing else: no timing, queues or decisions. */
export interface Translator {
  readonly transport: Transport;
  /** Of the audio that we send. */
  readonly codec: Codec;
  /** Why none of the caller's audio will come, if it is in a codec that Riff cannot read. */
  readonly noAudio?: string;
  /** Whether the far end has a screen for captions and status. */
  readonly displays: boolean;
  /** Never throws. Undefined for a message that means nothing to a call. */
  read(message: WireMessage): FromFarEnd | undefined;
  /** Undefined where the transport has no such message. */
  write(message: ToFarEnd): WireMessage | undefined;
}

/** The far end's side of one socket, for the simulator: the messages that a browser or a carrier would write and read. */
export interface Wire {
  /** The near end's side of the same socket. */
  translator: Translator;
  /** Of the caller's audio. */
  codec: Codec;
  /** A carrier returns the marks that a clear dropped. */
  returnsClearedMarks: boolean;
  /** Frames are equally long, and `index` counts them from 0. */
  audio(index: number, audio: Uint8Array): WireMessage;
  key(key: string, press: number, now: number): WireMessage;
  mark(name: string): WireMessage;
  /** What the socket carries when the caller hangs up. */
  hangup(): WireMessage;
  parse(data: WireMessage): ToFarEnd;
}

export const TOO_LARGE: FromFarEnd = { type: 'malformed', message: `A message is over ${MAX_MESSAGE_BYTES} bytes.` };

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
