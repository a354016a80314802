import type { CallStart } from '../../../engine/call/state.js';
import {
  type Batch,
  type JournalEntry,
  type Offer,
  type Reported,
  withResult,
} from '../../../engine/protocol/messages.js';

/** What a history holds of the `call` workflow's argument, in every format. */
export interface Begun {
  start: CallStart;
  attached?: boolean;
  leg?: string;
  /** Present in every run but a call's first. */
  continued?: object;
}

/** A journal being put together. A history also holds repeats, and batches of gateways that had lost the call. */
export class Journal {
  readonly entries: JournalEntry[] = [];
  /** Whether a gateway orders the inputs. */
  attached: boolean;
  epoch: number;
  over = false;
  /** Every offer so far, since a gateway reports a result by its offer's number. */
  readonly offers: Offer[] = [];

  constructor(readonly begun: Begun) {
    this.attached = begun.attached ?? false;
    this.epoch = this.attached ? 1 : 0;
  }

  /** The entries that were new, or undefined if the batch was not from the gateway that held the call. */
  receive({ epoch, startedAt, entries }: Batch<Reported> & { startedAt: number }): JournalEntry[] | undefined {
    if (startedAt !== this.begun.start.startedAt || epoch !== this.epoch || !this.attached) return undefined;
    const before = this.entries.length;
    for (const reported of entries) {
      const entry = !this.over && reported.seq === this.entries.length + 1 && withResult(reported, this.offers);
      if (entry) this.add(entry);
    }
    return this.entries.slice(before);
  }

  grant(epoch: number): void {
    this.epoch = epoch;
    this.attached = true;
  }

  /** An entry that the workflow numbered. It stands, whatever a gateway sent under that number. */
  order(entry: JournalEntry): void {
    if (this.entries.splice(entry.seq - 1).some(({ type }) => type === 'hangup')) this.over = false;
    this.attached = false;
    this.add(entry);
  }

  private add(entry: JournalEntry): void {
    this.entries.push(entry);
    this.over ||= entry.type === 'hangup';
  }
}
