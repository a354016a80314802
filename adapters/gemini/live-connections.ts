import type { Listen } from '../../engine/call/listening.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import type { ModelError } from '../models/model-error.js';
import type { GeminiClient } from './client.js';
import { LiveConnection, type LiveSetup } from './live-connection.js';

/** The service drops a connection at about ten minutes. This leaves room for the longest turn. */
const RENEW_AFTER_MS = 8 * 60_000;
/** After the service refuses a connection, or loses two in a row, the call stays offline for this long. */
const REST_MS = 30_000;
/** The service takes a thousand phrases, and does best with no more than this. */
const MAX_PHRASES = 100;

/** What the turn that has a connection is told. */
export interface Borrower {
  onInterim(text: string): void;
  onText(text: string): void;
  onTurnComplete(): void;
  onLost(error: ModelError): void;
}

export interface Loan {
  connection: LiveConnection;
  /** The last final on this connection, which the service sometimes repeats. */
  previous: string;
  /** With no final, one may still come and be taken for the next turn's, so the connection is not used again. */
  giveBack(final?: string): void;
}

interface Slot {
  connection: LiveConnection;
  setup: string;
  previous: string;
  ready: boolean;
  worn: boolean;
  renewal: NodeJS.Timeout;
  borrower?: Borrower | undefined;
}

function setupFor(listen: Listen): LiveSetup {
  // Each entry's first phrase before any entry's second, so that a long list cuts aliases and not options.
  const ranked = vocabulary(listen).entries.flatMap(({ phrases }) => phrases.map((text, rank) => ({ text, rank })));
  const phrases = ranked.sort((a, b) => a.rank - b.rank).map(({ text }) => text);
  return { language: listen.language, vocabulary: phrases.slice(0, MAX_PHRASES) };
}

/**
 * Keeps one connection ready for a call's next turn. A vocabulary is fixed at setup and a connection wears out, so it
 * is replaced for either reason, but only between turns: switching in mid-speech loses words.
 */
export class LiveLink {
  private spare: Slot | undefined;
  private readonly lent = new Set<Slot>();
  private wanted: LiveSetup | undefined;
  private lossesInARow = 0;
  private restUntil = 0;
  private closed = false;

  constructor(
    private readonly client: GeminiClient,
    private readonly onIdleLoss: (error: ModelError) => void,
  ) {}

  expect(listen: Listen): void {
    this.wanted = setupFor(listen);
    const setup = JSON.stringify(this.wanted);
    if (![...this.lent].some((slot) => slot.setup === setup && !slot.worn)) this.prepare();
  }

  /** Undefined while the service is being left alone. */
  lend(listen: Listen, borrower: Borrower): Loan | undefined {
    this.wanted = setupFor(listen);
    this.prepare();
    const slot = this.spare;
    if (!slot) return undefined;
    this.spare = undefined;
    this.lent.add(slot);
    slot.borrower = borrower;
    return { connection: slot.connection, previous: slot.previous, giveBack: (final) => this.takeBack(slot, final) };
  }

  close(): void {
    this.closed = true;
    for (const slot of [...this.lent, this.spare]) if (slot) this.drop(slot);
  }

  private takeBack(slot: Slot, final: string | undefined): void {
    if (!this.lent.delete(slot)) return;
    slot.borrower = undefined;
    if (final !== undefined) this.lossesInARow = 0;
    slot.previous = final || slot.previous;
    if (final === undefined || this.spare) this.drop(slot);
    else this.spare = slot;
    this.prepare();
  }

  private prepare(): void {
    if (this.spare && (this.spare.worn || this.spare.setup !== JSON.stringify(this.wanted))) this.drop(this.spare);
    if (this.wanted && !this.closed && Date.now() >= this.restUntil) this.spare ??= this.connect(this.wanted);
  }

  private connect(setup: LiveSetup): Slot {
    const wearOut = () => {
      slot.worn = true;
      if (slot === this.spare) this.prepare();
    };
    const connection = new LiveConnection(this.client, setup, {
      onReady: () => {
        slot.ready = true;
      },
      onInterim: (text) => slot.borrower?.onInterim(text),
      onText: (text) => slot.borrower?.onText(text),
      onTurnComplete: () => slot.borrower?.onTurnComplete(),
      onGoAway: wearOut,
      onLost: (error) => this.lost(slot, error),
    });
    const renewal = setTimeout(wearOut, RENEW_AFTER_MS).unref();
    const slot: Slot = { connection, setup: JSON.stringify(setup), previous: '', ready: false, worn: false, renewal };
    return slot;
  }

  private lost(slot: Slot, error: ModelError): void {
    this.drop(slot);
    if (++this.lossesInARow > 1 || !slot.ready) this.restUntil = Date.now() + REST_MS;
    if (slot.borrower) slot.borrower.onLost(error);
    else this.onIdleLoss(error);
    this.prepare();
  }

  private drop(slot: Slot): void {
    clearTimeout(slot.renewal);
    slot.connection.close();
    this.lent.delete(slot);
    if (slot === this.spare) this.spare = undefined;
  }
}
