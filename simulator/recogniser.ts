import type { Utterance } from '../engine/call/listening.js';
import type { Effect, SessionEvent, Words } from '../line/messages.js';
import type { VirtualClock } from './clock.js';
import type { Fault, FaultInjector } from './faults/injector.js';

/** How often the detector reports, and how long it goes on reporting silence for a turn that is still open. */
const SPEECH_WINDOW_MS = 300;
const SILENCE_WINDOW_MS = 100;
/** What the offline recogniser takes. */
const READING_MS = 150;

export interface Spoken extends Utterance {
  from: number;
  to: number;
}

interface HeardTurn {
  id: number;
  from: number;
  misheard?: Fault;
  streams: boolean;
  mute: boolean;
}

/** Stands in for one gateway's voice detector and recogniser. It is told what the caller says, and hears no audio. */
export class SimulatedRecogniser {
  private readonly spoken: Spoken[] = [];
  private readonly turns = new Map<number, HeardTurn>();
  private open: HeardTurn | undefined;
  private reportedUntil = 0;
  private reporting = false;

  constructor(
    private readonly clock: VirtualClock,
    private readonly inject: FaultInjector,
    private readonly tell: (event: SessionEvent) => void,
  ) {}

  hear(utterance: Spoken): void {
    this.spoken.push(utterance);
    if (this.reporting) return;
    this.reporting = true;
    this.reportedUntil = utterance.from;
    this.clock.at(utterance.from + SILENCE_WINDOW_MS, () => this.report());
  }

  /** The socket is gone, and with it the rest of what was being said. */
  deafen(): void {
    for (const utterance of this.spoken) utterance.to = Math.min(utterance.to, this.clock.now);
  }

  request(effect: Extract<Effect, { utterance: number }>): void {
    if (effect.type === 'utterance_begin') {
      const [misheard, streams, mute] = [
        this.inject('misheard'),
        this.inject('interims'),
        this.inject('recogniser_mute'),
      ];
      const from = this.clock.now - SPEECH_WINDOW_MS;
      this.open = { id: effect.utterance, from, misheard, streams: Boolean(streams), mute: Boolean(mute) };
      this.turns.set(effect.utterance, this.open);
      return;
    }
    const turn = this.turns.get(effect.utterance);
    if (!turn || effect.type === 'utterance_audio') return;
    if (effect.type === 'utterance_pause') {
      this.answer(turn, READING_MS, { kind: 'interim', pause: effect.pause });
      return;
    }
    this.turns.delete(turn.id);
    if (this.open === turn) this.open = undefined;
    if (effect.type === 'utterance_end') this.finish(turn);
  }

  private finish(turn: HeardTurn): void {
    if (this.inject('recogniser_fails')) {
      this.clock.after(READING_MS, () =>
        this.tell({ type: 'recognition_failed', utterance: turn.id, message: 'Simulated.' }),
      );
    } else if (!this.inject('final_lost')) {
      const delayMs = this.inject('final_late')?.ms ?? 0;
      this.answer(turn, delayMs, { kind: 'final' });
      const again = this.inject('final_repeated');
      if (again) this.answer(turn, delayMs + again.ms, { kind: 'final' });
    }
  }

  private answer(turn: HeardTurn, delayMs: number, how: Pick<Words, 'kind' | 'pause'>): void {
    if (turn.mute) return;
    const event = { type: 'words' as const, utterance: turn.id, source: 'simulated', ...how, ...this.reading(turn) };
    this.clock.after(delayMs, () => this.tell(event));
  }

  /** The words of a turn that have been said by now. */
  private reading({ from, misheard }: HeardTurn): Utterance {
    const { now } = this.clock;
    const parts = this.spoken.filter((utterance) => utterance.to > from && utterance.from < now);
    const [only] = parts;
    if (only && parts.length === 1 && only.to <= now && only.from >= from && !misheard) {
      return { text: only.text, alternatives: only.alternatives, confidence: only.confidence };
    }
    const text = parts
      .flatMap((part) => {
        const words = part.text.split(' ');
        const place = (time: number) => Math.round((words.length * (time - part.from)) / (part.to - part.from || 1));
        return words.slice(Math.max(0, place(from)), place(now));
      })
      .join(' ');
    // A recogniser's commonest slip is to lose the start of a word.
    return { text: misheard ? text.slice(Math.min(1 + misheard.ms, text.length - 1)).trim() : text };
  }

  private report(): void {
    const { now } = this.clock;
    const [at, durationMs] = [this.reportedUntil, now - this.reportedUntil];
    const speech = this.spoken.some(({ from, to }) => from < now && to > at);
    this.reportedUntil = now;
    this.tell({ type: 'voice', at, durationMs, speech });
    if (speech && this.open?.streams) this.answer(this.open, READING_MS, { kind: 'interim' });
    const speaksUntil = Math.max(...this.spoken.map(({ to }) => to));
    this.reporting = speaksUntil > now || speech || this.open !== undefined;
    const next = speaksUntil > now ? Math.min(speaksUntil, now + SPEECH_WINDOW_MS) : now + SILENCE_WINDOW_MS;
    if (this.reporting) this.clock.at(next, () => this.report());
  }
}
