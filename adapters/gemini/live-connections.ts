import type { Listen } from '../../engine/call/listening.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import type { ModelError } from '../models/model-error.js';
import type { GeminiClient } from './client.js';
import { LiveConnection, type LiveSetup, type TranscriptEvents } from './live-connection.js';

/** The service drops a connection at about ten minutes. This leaves room for the longest utterance. */
const RENEW_AFTER_MS = 8 * 60_000;
/** After the service refuses a connection, or loses two in a row, the call stays offline for this long. */
const COOLDOWN_MS = 30_000;
/** The service takes a thousand phrases, and does best with no more than this. */
const MAX_PHRASES = 100;

export interface Lease {
  connection: LiveConnection;
  /** The last final on this connection, which the service sometimes repeats. */
  previous: string;
  /** With no final, one may still come and be taken for the next utterance's, so the connection is not used again. */
  release(final?: string): void;
}

interface Pooled {
  connection: LiveConnection;
  setup: string;
  previous: string;
  ready: boolean;
  expiring: boolean;
  renewal: NodeJS.Timeout;
  holder?: TranscriptEvents | undefined;
}

function setupFor(listen: Listen): LiveSetup {
  // Each entry's first phrase before any entry's second, so that a long list cuts aliases and not options.
  const ranked = vocabulary(listen).entries.flatMap(({ phrases }) => phrases.map((text, rank) => ({ text, rank })));
  const phrases = ranked.sort((a, b) => a.rank - b.rank).map(({ text }) => text);
  return { language: listen.language, vocabulary: phrases.slice(0, MAX_PHRASES) };
}

/**
 * Keeps one connection ready for a call's next utterance. A vocabulary is fixed at setup and a connection expires, so it
 * is replaced for either reason, but only between utterances: switching in mid-speech loses words.
 */
export class LiveConnections {
  private spare: Pooled | undefined;
  private readonly leased = new Set<Pooled>();
  private wanted: LiveSetup | undefined;
  private lossesInARow = 0;
  private cooldownUntil = 0;
  private closed = false;

  constructor(
    private readonly client: GeminiClient,
    private readonly onIdleLoss: (error: ModelError) => void,
  ) {}

  expect(listen: Listen): void {
    this.wanted = setupFor(listen);
    const setup = JSON.stringify(this.wanted);
    if (![...this.leased].some((pooled) => pooled.setup === setup && !pooled.expiring)) this.prepare();
  }

  /** Undefined while the service is being left alone. */
  lease(listen: Listen, holder: TranscriptEvents): Lease | undefined {
    this.wanted = setupFor(listen);
    this.prepare();
    const pooled = this.spare;
    if (!pooled) return undefined;
    this.spare = undefined;
    this.leased.add(pooled);
    pooled.holder = holder;
    return {
      connection: pooled.connection,
      previous: pooled.previous,
      release: (final) => this.release(pooled, final),
    };
  }

  close(): void {
    this.closed = true;
    for (const pooled of [...this.leased, this.spare]) if (pooled) this.drop(pooled);
  }

  private release(pooled: Pooled, final: string | undefined): void {
    if (!this.leased.delete(pooled)) return;
    pooled.holder = undefined;
    if (final !== undefined) this.lossesInARow = 0;
    pooled.previous = final || pooled.previous;
    if (final === undefined || this.spare) this.drop(pooled);
    else this.spare = pooled;
    this.prepare();
  }

  private prepare(): void {
    if (this.spare && (this.spare.expiring || this.spare.setup !== JSON.stringify(this.wanted))) this.drop(this.spare);
    if (this.wanted && !this.closed && Date.now() >= this.cooldownUntil) this.spare ??= this.connect(this.wanted);
  }

  private connect(setup: LiveSetup): Pooled {
    const expire = () => {
      pooled.expiring = true;
      if (pooled === this.spare) this.prepare();
    };
    const connection = new LiveConnection(this.client, setup, {
      onReady: () => {
        pooled.ready = true;
      },
      onInterim: (text) => pooled.holder?.onInterim?.(text),
      onText: (text) => pooled.holder?.onText?.(text),
      onComplete: () => pooled.holder?.onComplete?.(),
      onGoAway: expire,
      onLost: (error) => this.lost(pooled, error),
    });
    const renewal = setTimeout(expire, RENEW_AFTER_MS).unref();
    const pooled: Pooled = {
      connection,
      setup: JSON.stringify(setup),
      previous: '',
      ready: false,
      expiring: false,
      renewal,
    };
    return pooled;
  }

  private lost(pooled: Pooled, error: ModelError): void {
    this.drop(pooled);
    if (++this.lossesInARow > 1 || !pooled.ready) this.cooldownUntil = Date.now() + COOLDOWN_MS;
    if (pooled.holder) pooled.holder.onLost(error);
    else this.onIdleLoss(error);
    this.prepare();
  }

  private drop(pooled: Pooled): void {
    clearTimeout(pooled.renewal);
    pooled.connection.close();
    this.leased.delete(pooled);
    if (pooled === this.spare) this.spare = undefined;
  }
}
