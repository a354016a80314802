import type { IgnoredReason, LineEvent } from '../engine/call/input.js';
import type { Effect } from './messages.js';
import type { ToFarEnd } from './transport.js';

/** The three places that a part of the line can write to. Nothing written comes back before the writer returns. */
export interface Output {
  /** To the shell. */
  request(effect: Effect): void;
  /** To the far end. */
  send(message: ToFarEnd): void;
  /** To the engine. */
  report(event: LineEvent): void;
  /** For the trace: what the caller did, and why nothing came of it. */
  ignore(reason: IgnoredReason, heard: string): void;
  warn(code: string, message: string): void;
  /** A number that this session has not used, to match an answer to its request. */
  nextId(): number;
}

/** The first of some deadlines, any of which may be unset. */
export function earliest(...times: (number | undefined)[]): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}
