import type { CallState } from '../engine/call-state.js';
import type { Understand } from '../engine/listening.js';
import type { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { Vault } from '../engine/sealed.js';
import type { Sentence } from '../engine/stage.js';
import type { Codec } from './g711.js';
import type { Effect, SessionEvent } from './messages.js';

export interface SessionOptions {
  /** From `GatewayHalf.begin` or `.resume`. The session feeds it, `attach` included. */
  half: GatewayHalf;
  understand: Understand;
  vault: Vault;
  /** A clip that is in memory now, as bare G.711. It must not block. */
  peekClip(sentence: Sentence, codec: Codec): Uint8Array | undefined;
  record: boolean;
}

/** One call on one gateway, with no socket, clock or promise. */
export declare class Session {
  constructor(options: SessionOptions);
  /** Never throws. Carry out the effects in order, then set one timer for `deadline`. */
  handle(event: SessionEvent, now: number): Effect[];
  /** When to send the next `tick`, in epoch milliseconds. */
  readonly deadline: number | undefined;
  readonly state: CallState;
}
