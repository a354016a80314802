import type { Reading, Utterance } from '../engine/call/listening.js';
import type { Effect, SessionEvent } from '../line/messages.js';
import type { VirtualClock } from './clock.js';
import type { Fault, FaultInjector } from './faults/injector.js';

/** How often the detector reports, and how long it goes on reporting silence for an utterance that is still open. */
const SPEECH_WINDOW_MS = 300;
const SILENCE_WINDOW_MS = 100;
/** What the offline recogniser takes. */
const READING_MS = 150;

export interface Spoken extends Utterance {
  from: number;
  to: number;
}

interface OpenUtterance {
  id: number;
  from: number;
  misheard?: Fault;
  streams?: Fault;
  mute?: Fault;
}

/** Stands in for one gateway's voice detector and recogniser. It is told what the caller says, and hears no audio. */
export class SimulatedRecogniser {
  private readonly spoken: Spoken[] = [];
  private readonly utterances = new Map<number, OpenUtterance>();
  private open: OpenUtterance | undefined;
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
  cutOff(): void {
    for (const utterance of this.spoken) utterance.to = Math.min(utterance.to, this.clock.now);
  }

  request(effect: Extract<Effect, { utterance: number }>): void {
    if (effect.type === 'utterance_begin') {
      const { inject, clock } = this;
      const faults = { misheard: inject('misheard'), streams: inject('interims'), mute: inject('recogniser_mute') };
      this.open = { id: effect.utterance, from: clock.now - SPEECH_WINDOW_MS, ...faults };
      this.utterances.set(effect.utterance, this.open);
      return;
    }
    const utterance = this.utterances.get(effect.utterance);
    if (!utterance || effect.type === 'utterance_audio') return;
    if (effect.type === 'utterance_pause') {
      this.answer(utterance, READING_MS, { kind: 'interim', pause: effect.pause });
      return;
    }
    this.utterances.delete(utterance.id);
    if (this.open === utterance) this.open = undefined;
    if (effect.type === 'utterance_end') this.finish(utterance);
  }

  private finish(utterance: OpenUtterance): void {
    if (this.inject('recogniser_fails')) {
      this.clock.after(READING_MS, () =>
        this.tell({ type: 'recognition_failed', utterance: utterance.id, message: 'Simulated.' }),
      );
    } else if (!this.inject('final_lost')) {
      const delayMs = this.inject('final_late')?.ms ?? 0;
      this.answer(utterance, delayMs, { kind: 'final' });
      const again = this.inject('final_repeated');
      if (again) this.answer(utterance, delayMs + again.ms, { kind: 'final' });
    }
  }

  private answer(utterance: OpenUtterance, delayMs: number, how: Pick<Reading, 'kind' | 'pause'>): void {
    if (utterance.mute) return;
    const event = {
      type: 'words' as const,
      utterance: utterance.id,
      source: 'simulated',
      ...how,
      ...this.reading(utterance),
    };
    this.clock.after(delayMs, () => this.tell(event));
  }

  /** The words of an utterance that have been said by now. */
  private reading({ from, misheard }: OpenUtterance): Utterance {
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
