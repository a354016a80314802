import type { Listen, Utterance } from '../../../engine/call/listening.js';
import { hearsUrgent } from '../../../engine/call/urgent.js';
import { messageOf } from '../../user-error.js';
import { TurnAudio } from '../turn-audio.js';
import type { Recogniser, RecogniserEvents } from '../types.js';

/** `signal` drops the request if it has not started. */
export type Hear = (samples: Int16Array, listen: Listen, signal: AbortSignal) => Promise<Utterance>;

/**
 * At a pause after this much speech, the words so far are kept and never heard again. Otherwise a long message would
 * cost the square of its length.
 */
const SETTLE_AFTER_MS = 5000;

interface Reading {
  /** How many pieces of the turn's audio it covers. */
  pieces: number;
  durationMs: number;
  /** It ends between words, so what follows can be heard apart from it. */
  endsQuietly: boolean;
  words: Promise<Utterance>;
  abort: AbortController;
}

interface Turn {
  id: number;
  listen: Listen;
  audio: TurnAudio;
  latest?: Reading;
  settled?: Reading;
  pause?: number;
  /** The latest pause whose reading has been given out. */
  answered: number;
  ended: boolean;
}

function joined(before: Utterance, after: Utterance): Utterance {
  if (!before.text || !after.text) return before.text ? before : after;
  const text = `${before.text} ${after.text}`;
  const other = [before, after].map((part) => part.alternatives?.[0] ?? part.text).join(' ');
  const confidence = Math.min(before.confidence ?? 1, after.confidence ?? 1);
  return { text, confidence, ...(other !== text && { alternatives: [other] }) };
}

/** One call's turns, heard by the offline models. It starts at the first pause, so the final is usually ready. */
export class OfflineRecogniser implements Recogniser {
  private readonly turns = new Map<number, Turn>();

  constructor(
    private readonly hear: Hear,
    private readonly events: RecogniserEvents,
  ) {}

  expect(): void {}

  begin(id: number, listen: Listen): void {
    for (const turn of this.turns.values()) if (!turn.ended) this.cancel(turn.id);
    this.turns.set(id, { id, listen, audio: new TurnAudio(), answered: -1, ended: false });
  }

  audio(id: number, samples: Int16Array): void {
    this.open(id)?.audio.add(samples);
  }

  pause(id: number, pause: number): void {
    const turn = this.open(id);
    if (!turn) return;
    turn.pause = pause;
    const reading = turn.latest?.pieces === turn.audio.pieces.length ? turn.latest : this.read(turn);
    reading.words.then(
      (words) => {
        // On a busy machine each reading is overtaken by the next request, and urgent words cannot wait for the last.
        const wanted = turn.pause === pause || (hearsUrgent(turn.listen) && pause > turn.answered);
        if (!this.open(id) || !wanted) return;
        turn.answered = pause;
        this.events.onWords({ ...words, turn: id, kind: 'interim', source: 'offline', pause });
      },
      // The end of the turn tries again, and reports the failure if it lasts.
      () => {},
    );
  }

  end(id: number): void {
    const turn = this.open(id);
    if (!turn) return;
    turn.ended = true;
    const { latest, audio } = turn;
    const early = latest && audio.isQuietFrom(latest.pieces) ? latest.words : undefined;
    const afresh = () => (this.turns.has(id) ? this.read(turn).words : { text: '' });
    Promise.resolve(early?.catch(afresh) ?? afresh()).then(
      (words) => this.turns.delete(id) && this.events.onWords({ ...words, turn: id, kind: 'final', source: 'offline' }),
      (error) => this.turns.delete(id) && this.events.onFailed(id, messageOf(error)),
    );
  }

  cancel(id: number): void {
    this.turns.get(id)?.latest?.abort.abort();
    this.turns.get(id)?.settled?.abort.abort();
    this.turns.delete(id);
  }

  close(): void {
    for (const id of this.turns.keys()) this.cancel(id);
  }

  private open(id: number): Turn | undefined {
    const turn = this.turns.get(id);
    return turn?.ended ? undefined : turn;
  }

  private read(turn: Turn): Reading {
    const { latest, audio, listen } = turn;
    const unsettledMs = (latest?.durationMs ?? 0) - (turn.settled?.durationMs ?? 0);
    if (latest?.endsQuietly && unsettledMs >= SETTLE_AFTER_MS) turn.settled = latest;
    else if (latest !== turn.settled) latest?.abort.abort();
    const { settled } = turn;
    const abort = new AbortController();
    const rest = this.hear(audio.samples(settled?.pieces), listen, abort.signal);
    const words = settled
      ? Promise.all([settled.words, rest]).then(
          ([before, after]) => joined(before, after),
          () => this.hear(audio.samples(), listen, abort.signal),
        )
      : rest;
    const pieces = audio.pieces.length;
    turn.latest = { pieces, durationMs: audio.durationMs, endsQuietly: audio.isQuietFrom(pieces - 1), words, abort };
    return turn.latest;
  }
}
