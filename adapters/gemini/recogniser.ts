import { lengthMs } from '../../engine/audio/g711.js';
import type { Listen } from '../../engine/call/listening.js';
import type { ModelUse } from '../../engine/call/models.js';
import type { Price } from '../models/config.js';
import { startMeter } from '../models/metering.js';
import type { Recogniser, RecogniserEvents } from '../speech/types.js';
import type { GeminiClient } from './client.js';
import { LiveLink, type Loan } from './live-connections.js';

/** A final takes about 300 ms and sometimes never comes. The line waits twice this, which leaves time to hear it offline. */
const FINAL_WAIT_MS = 2000;
/** No flag need mark the last piece of a final, so it is whole after this long with no more. */
const PIECE_WAIT_MS = 400;
/** Past any transcript that the engine keeps. */
const MAX_TEXT_LENGTH = 4000;

/** A turn that the service is hearing. One that is not listed belongs to the offline recogniser. */
interface Turn {
  id: number;
  loan: Loan;
  audioMs: number;
  interim: string;
  final: string;
  /** The pause that the offline recogniser must answer if it takes over. */
  pause?: number;
  ended: boolean;
  /** The line has moved on, but the final is still awaited so that the connection can be used again. */
  cancelled: boolean;
  timer?: NodeJS.Timeout;
  /** Started at the end of the turn, since that is when the caller begins to wait. */
  meter: ReturnType<typeof startMeter>;
}

export interface GeminiRecogniserParts {
  client: GeminiClient;
  prices: Record<string, Price>;
  /** Given all the audio, and asked nothing unless the service fails. */
  offline: Recogniser;
  events: RecogniserEvents;
}

/** One call's turns, heard by Gemini. Whatever it fails to hear is heard offline, from the turn's first sample. */
export class GeminiRecogniser implements Recogniser {
  private readonly turns = new Map<number, Turn>();
  private readonly link: LiveLink;
  private lastError: string | undefined;

  constructor(private readonly parts: GeminiRecogniserParts) {
    this.link = new LiveLink(parts.client, ({ message }) => {
      if (message !== this.lastError) this.report(this.startMeter()({}, message));
    });
  }

  expect(listen: Listen): void {
    this.link.expect(listen);
  }

  begin(id: number, listen: Listen): void {
    for (const turn of this.turns.values()) if (!turn.ended) this.cancel(turn.id);
    this.parts.offline.begin(id, listen);
    const loan = this.link.lend(listen, {
      onInterim: (text) => this.hearInterim(turn, text),
      onText: (text) => this.hearFinal(turn, text),
      onTurnComplete: () => turn.ended && (turn.final ? this.finish(turn) : this.wait(turn, PIECE_WAIT_MS, true)),
      onLost: ({ message }) => this.handOver(turn, message),
    });
    if (!loan) return;
    const meter = this.startMeter();
    const turn: Turn = { id, loan, audioMs: 0, interim: '', final: '', ended: false, cancelled: false, meter };
    this.turns.set(id, turn);
    loan.connection.beginTurn();
  }

  audio(id: number, samples: Int16Array): void {
    this.parts.offline.audio(id, samples);
    const turn = this.turns.get(id);
    if (!turn || turn.ended) return;
    turn.audioMs += lengthMs(samples);
    turn.loan.connection.audio(samples);
  }

  /** The service is not told: ending its turn at a short pause splits numbers, and loses words at the join. */
  pause(id: number, pause: number): void {
    const turn = this.turns.get(id);
    if (turn) turn.pause = pause;
    else this.parts.offline.pause(id, pause);
  }

  end(id: number): void {
    const turn = this.turns.get(id);
    if (!turn) this.parts.offline.end(id);
    if (!turn || turn.ended) return;
    turn.ended = true;
    turn.meter = this.startMeter();
    this.wait(turn, FINAL_WAIT_MS);
    turn.loan.connection.endTurn();
  }

  cancel(id: number): void {
    this.parts.offline.cancel(id);
    const turn = this.turns.get(id);
    if (!turn) return;
    turn.cancelled = true;
    this.end(id);
  }

  close(): void {
    for (const turn of this.turns.values()) clearTimeout(turn.timer);
    this.turns.clear();
    this.link.close();
    this.parts.offline.close();
  }

  private hearInterim(turn: Turn, heard: string): void {
    const { previous } = turn.loan;
    // The last turn's words are sometimes repeated in front, with no space after them.
    const repeats = previous && heard.startsWith(previous) && /^[\p{L}\d]/u.test(heard.slice(previous.length));
    const glued = repeats && (/[.?!]$/.test(previous) || /^\p{Lu}/u.test(heard.slice(previous.length)));
    turn.interim = (glued ? heard.slice(previous.length) : heard).trim().slice(0, MAX_TEXT_LENGTH);
    if (!turn.final) this.tell(turn, 'interim', turn.interim);
  }

  private hearFinal(turn: Turn, piece: string): void {
    // Before this turn has ended, the last turn's words can only be a late duplicate.
    if (!turn.ended && piece.trim() === turn.loan.previous) return;
    turn.final = (turn.final + piece).slice(0, MAX_TEXT_LENGTH);
    if (turn.ended) this.wait(turn, PIECE_WAIT_MS);
    else this.tell(turn, 'interim', turn.final.trim());
  }

  /** `answered`: the service has said that the turn is over, so no words means that it heard none. */
  private wait(turn: Turn, ms: number, answered = false): void {
    clearTimeout(turn.timer);
    turn.timer = setTimeout(() => {
      if (answered || turn.final || turn.interim || turn.cancelled) this.finish(turn, answered || turn.final !== '');
      else this.handOver(turn, `The transcriber gave no words within ${FINAL_WAIT_MS} ms of the turn's end.`);
    }, ms);
  }

  private finish(turn: Turn, settled = true): void {
    const final = turn.final.trim();
    this.release(turn, settled ? final : undefined);
    this.parts.offline.cancel(turn.id);
    this.report(turn.meter({ audioMs: turn.audioMs }));
    this.tell(turn, 'final', final || turn.interim);
  }

  private handOver(turn: Turn, error: string): void {
    this.release(turn);
    this.report(turn.meter({ audioMs: turn.audioMs }, error));
    if (turn.ended) this.parts.offline.end(turn.id);
    else if (turn.pause !== undefined) this.parts.offline.pause(turn.id, turn.pause);
  }

  private release(turn: Turn, final?: string): void {
    clearTimeout(turn.timer);
    this.turns.delete(turn.id);
    turn.loan.giveBack(final);
  }

  private tell({ id, cancelled }: Turn, kind: 'interim' | 'final', text: string): void {
    if (cancelled || (kind === 'interim' && !text)) return;
    this.parts.events.onWords({ turn: id, kind, text, source: this.parts.client.endpoint.model });
  }

  private report(use: ModelUse): void {
    this.lastError = use.error;
    this.parts.events.onModelUse(use);
  }

  private startMeter(): Turn['meter'] {
    return startMeter('transcriber', this.parts.client.endpoint, this.parts.prices);
  }
}
