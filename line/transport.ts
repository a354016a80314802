import type { Codec } from '../engine/audio/g711.js';
import type { Transport } from '../engine/call/input.js';
import type { Caption, Status } from './browser.js';

/** A socket's text or binary frame. */
export type WireMessage = string | Uint8Array;

/** Holds 8 s of base64 audio, far more than any far end sends at once. Give it to the socket server as its limit too. */
export const MAX_MESSAGE_BYTES = 96 * 1024;

export interface KeyPress {
  type: 'key';
  key: string;
  /** The same only when one press is delivered again. */
  id: string | undefined;
  /** Where messages can overtake each other: this one's place, and whether an earlier one is still on its way. */
  order?: { at: number; sequence: number; early: boolean };
}

export type FromFarEnd =
  /** `noAudio` says why none of the caller's audio will come. */
  | { type: 'started'; noAudio?: string }
  /** `position` counts samples on the far end's clock, from any origin. */
  | { type: 'audio'; audio: Uint8Array; codec: Codec; position: number }
  | KeyPress
  | { type: 'text'; text: string; id: string | undefined }
  | { type: 'typing' }
  | { type: 'mark'; name: string }
  | { type: 'hangup' }
  /** The stream is over, though the call may not be. */
  | { type: 'stopped' }
  /** The far end's own report of trouble. */
  | { type: 'carrier_error'; message: string }
  /** `fatal`: nothing more on this socket can be trusted or understood. `message` never quotes the input. */
  | { type: 'malformed'; message: string; fatal?: boolean };

export type ToFarEnd =
  | { type: 'ready' }
  | { type: 'audio'; audio: Uint8Array }
  | { type: 'mark'; name: string }
  | { type: 'clear' }
  | { type: 'error'; message: string }
  | { type: 'end'; outcome: string }
  | Caption
  | Status;

/** One socket's vocabulary, and nothing else: no timing, queues or decisions. */
export interface Translator {
  readonly transport: Transport;
  /** Of the audio that we send. */
  readonly codec: Codec;
  /** False until the far end is able to take audio. */
  readonly started: boolean;
  /** Whether the far end has a screen for captions and status. */
  readonly displays: boolean;
  /** Never throws. Undefined for a message that means nothing to a call. */
  read(message: WireMessage): FromFarEnd | undefined;
  /** Undefined where the transport has no such message. */
  write(message: ToFarEnd): WireMessage | undefined;
}
