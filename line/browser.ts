import { z } from 'zod';
import { MAX_MESSAGE_BYTES, readJson, TOO_LARGE, type ToFarEnd, type Translator } from './transport.js';

/*
 * The browser's wire protocol. Binary frames are 8 kHz mono mu-law audio; text frames are the JSON below.
 *
 * - Audio from the server is bare mu-law, sent up to half a second ahead. Queue it and play it gaplessly.
 * - Audio to the server starts with four bytes, big-endian: how many samples this socket's microphone had captured
 *   before this frame. Send 20 to 100 ms at a time, in real time, silence included. With no microphone, send none.
 * - The call starts, or resumes, when the socket opens. A close that no `end` came before is a dropped line.
 */
const BROWSER_PROTOCOL = 1;
export const AUDIO_HEADER_BYTES = 4;

/** Long enough for any dictated answer, and short enough to match in a few milliseconds. */
export const MAX_TYPED_CHARS = 2_000;

/** Unique for each press or typed line of a call, so that sending it again after a reconnect is harmless. */
const id = z
  .union([z.string().max(64), z.number()])
  .transform(String)
  .optional();

const clientMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('key'), key: z.string().regex(/^[0-9*#A-D]$/), id }),
  z.object({ type: z.literal('text'), text: z.string().max(MAX_TYPED_CHARS), id }),
  /** The caller is writing a line. Sent about once a second while they do, it holds the silence timer. */
  z.object({ type: z.literal('typing') }),
  z.object({ type: z.literal('mark'), name: z.string().max(200) }),
  z.object({ type: z.literal('hangup') }),
]);

export type ClientMessage = z.input<typeof clientMessage>;

export type ServerMessage =
  /** Always first. After a drop, open a socket to `resume`: the current prompt is played again. */
  | { type: 'ready'; protocol: typeof BROWSER_PROTOCOL; call: string; resume: string }
  | Exclude<ToFarEnd, { type: 'ready' | 'audio' }>;

/** A binary frame for the server. `position` is how many samples were captured before `mulaw`. */
export function microphoneFrame(position: number, mulaw: Uint8Array): Uint8Array {
  const frame = new Uint8Array(AUDIO_HEADER_BYTES + mulaw.length);
  new DataView(frame.buffer).setUint32(0, position);
  frame.set(mulaw, AUDIO_HEADER_BYTES);
  return frame;
}

/** `resume` is the address that the page is told to come back to after a drop. */
export const browserTranslator = (identity: { call: string; resume: string }): Translator => ({
  transport: 'browser',
  codec: 'PCMU',
  displays: true,
  read(message) {
    if (typeof message === 'string') return readJson(message, clientMessage, (parsed) => parsed);
    if (message.length > MAX_MESSAGE_BYTES) return TOO_LARGE;
    if (message.length <= AUDIO_HEADER_BYTES) {
      return { type: 'malformed', message: 'An audio frame needs a four-byte position, then mu-law samples.' };
    }
    const position = new DataView(message.buffer, message.byteOffset).getUint32(0);
    return { type: 'audio', audio: message.subarray(AUDIO_HEADER_BYTES), codec: 'PCMU', position };
  },
  write(message) {
    if (message.type === 'audio') return message.audio;
    const json: ServerMessage =
      message.type === 'ready' ? { type: 'ready', protocol: BROWSER_PROTOCOL, ...identity } : message;
    return JSON.stringify(json);
  },
});
