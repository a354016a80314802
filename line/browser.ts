import { z } from 'zod';

/*
 * The browser's wire protocol. Binary frames are 8 kHz mono mu-law audio; text frames are the JSON below.
 *
 * - Audio from the server is bare mu-law, sent up to half a second ahead. Queue it and play it gaplessly.
 * - Audio to the server starts with four bytes, big-endian: how many samples this socket's microphone had captured
 *   before this frame. Send 20 to 100 ms at a time, in real time, silence included. With no microphone, send none.
 * - The call starts, or resumes, when the socket opens. A close that no `end` came before is a dropped line.
 */
export const BROWSER_PROTOCOL = 1;
export const AUDIO_HEADER_BYTES = 4;

/** Long enough for any dictated answer, and short enough to match in a few milliseconds. */
export const MAX_TYPED_CHARS = 2_000;

/** Unique for each press or typed line of a call, so that sending it again after a reconnect is harmless. */
const id = z.union([z.string().max(64), z.number()]).optional();

export const clientMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('key'), key: z.string().regex(/^[0-9*#A-D]$/), id }),
  z.object({ type: z.literal('text'), text: z.string().max(MAX_TYPED_CHARS), id }),
  /** The caller is writing a line. Sent about once a second while they do, it holds the silence timer. */
  z.object({ type: z.literal('typing') }),
  z.object({ type: z.literal('mark'), name: z.string().max(200) }),
  z.object({ type: z.literal('hangup') }),
]);

export type ClientMessage = z.infer<typeof clientMessage>;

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

export type ServerMessage =
  /** Always first. After a drop, open a socket to `resume`: the current prompt is played again. */
  | { type: 'ready'; protocol: typeof BROWSER_PROTOCOL; call: string; resume: string }
  /** Send it back once all audio that came before it has been played. */
  | { type: 'mark'; name: string }
  /** Stop playing, and drop all queued audio and marks. */
  | { type: 'clear' }
  | Caption
  | Status
  /** A message was refused. The call goes on, unless `end` follows. */
  | { type: 'error'; message: string }
  /** The call is over and the socket is about to close. Do not reconnect. */
  | { type: 'end'; outcome: string };

/** A binary frame for the server. `position` is how many samples were captured before `mulaw`. */
export function microphoneFrame(position: number, mulaw: Uint8Array): Uint8Array {
  const frame = new Uint8Array(AUDIO_HEADER_BYTES + mulaw.length);
  new DataView(frame.buffer).setUint32(0, position);
  frame.set(mulaw, AUDIO_HEADER_BYTES);
  return frame;
}
