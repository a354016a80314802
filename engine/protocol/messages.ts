import type { Input, Offered } from '../call/input.js';
import type { CallStart, CallState } from '../call/state.js';

/** How a history holds a journal. Since 2, each input that the workflow numbers is written to its memo, as `ordered`. */
export const JOURNAL_FORMAT = 2;

/** An input as it is recorded. `reached` is the digest of the state that its orderer got to, for the other side to check. */
export type JournalEntry = Input & { reached: string; offer?: number };

/** An entry as it is signalled. A result came from the workflow, so it goes back as its offer's number alone. */
export type Reported = JournalEntry | Omit<Extract<JournalEntry, { type: 'result' }>, 'result'>;

export function withoutResult(entry: JournalEntry): Reported {
  if (entry.type !== 'result') return entry;
  const { result: _offered, ...rest } = entry;
  return rest;
}

/** Undefined if it is a result that is not among the offers. */
export function withResult(entry: Reported, offers: Offer[]): JournalEntry | undefined {
  if (entry.type !== 'result' || 'result' in entry) return entry;
  const body = offers.find(({ id }) => id === entry.offer)?.body;
  return body?.type === 'result' ? { ...entry, result: body.result } : undefined;
}

/** A call from start to finish. Folding `journal` through `step` gives its trace. */
export interface CallRecord {
  start: CallStart;
  journal: JournalEntry[];
}

/** The gateway's signal. With no entries it is a heartbeat. */
export interface Batch<Entry = JournalEntry> {
  epoch: number;
  /** When the gateway's line last connected. */
  connectedAt: number;
  entries: Entry[];
}

/** A gateway's request to take over a call that it did not begin. Sent again with the same `id`, it gets the same epoch. */
export interface Claim {
  id: string;
  connectedAt: number;
  /** The gateway's build, which must be the call's. */
  build?: string;
}

export type ClaimReply = { granted: true; epoch: number; start: CallStart; state: CallState } | { granted: false };

export interface Offer {
  id: number;
  body: Offered;
}

/** The gateway's long poll. `seen` is the highest offer that it has numbered. */
export interface Poll {
  epoch: number;
  seen: number;
}

export type PollReply =
  /** Empty when a newer poll replaced this one. */
  | { status: 'offers'; offers: Offer[] }
  /** `connectedAt` is that of the line that holds the call now; null if none does. */
  | { status: 'fenced'; connectedAt: number | null }
  | { status: 'over' };
