import type { Listen } from '../../engine/call/listening.js';
import type { Words } from '../messages.js';
import { endSilenceMs, maxUtteranceMs } from './endpointing.js';

/** A silence this long is worth a reading: with the detector's 32 ms and the recogniser's 170, a reply in under 600. */
const PAUSE_MS = 180;
/** Once an utterance has been acted on, a pause this long lets the caller answer what came of it. */
const TAKEN_SILENCE_MS = 700;
/** Fragments of one word can come this far apart. */
const FRAGMENT_MS = 400;
/** A streamed interim that is older than this, against the end of the speech, is missing the last words. */
const INTERIM_LAG_MS = 400;
/** When no audio comes, the wall clock counts as silence after this long, or much longer if the detector is just slow. */
const STALL_MS = 400;
const SLOW_DETECTOR_MS = 3_000;
/** A hosted final takes 2 s at p95, so an interim that has all the words waits less than one that has not. */
const FINAL_WAIT_MS = 1_200;
const FIRST_WORDS_WAIT_MS = 4_000;
/** The offline recogniser takes about a tenth of the audio's length. */
const WAIT_PER_SPEECH_MS = 0.25;
/** Past any transcript that the engine keeps. */
const MAX_TEXT_CHARS = 4_000;

export interface UtteranceContext {
  listen: Listen;
  /** The visit in which it began. */
  began: string;
  /** It began during speech that cannot be interrupted. */
  uninterruptible: boolean;
}

/** One utterance, from the first sound to its words. Times from the detector are on the audio's clock. */
export class PendingUtterance {
  speechUntil: number;
  /** How far the recogniser has been given audio. Undefined for words that came with no voice. */
  fedUntil: number | undefined;
  /** The request for a reading that covers all the speech so far. */
  pause: number | undefined;
  /** How much speech there was at the last request for a reading in mid-speech. */
  probedMs = 0;
  /** The same for any request, those at pauses included. */
  askedMs = 0;
  /** When the caller stopped for good, and only the final is missing. */
  endedAt: number | undefined;
  result: 'heard' | 'failed' | undefined;
  /** Its words are real, so the line has stopped talking. */
  bargesIn = false;
  sensitive = false;
  /** The words with which it was taken as an urgent interrupt, before it had ended. The rest is no new answer. */
  taken: string | undefined;
  /** The urgent interrupts that it has been taken as. The rest may still name another. */
  readonly takenAs: string[] = [];
  /** The words have been found not to be a whole answer. */
  checked = false;
  private heardUntil: number;
  private progressAt: number;
  /** Finals that came while the caller went on, and the words since. */
  private settled = '';
  private reading: (Words & { at: number }) | undefined;

  constructor(
    readonly id: number,
    readonly context: UtteranceContext,
    readonly startedAt: number,
    now: number,
  ) {
    this.speechUntil = startedAt;
    this.heardUntil = startedAt;
    this.progressAt = now;
  }

  get open(): boolean {
    return this.endedAt === undefined && this.result === undefined;
  }

  get speechMs(): number {
    return this.speechUntil - this.startedAt;
  }

  get words(): Words {
    const { at: _at, ...words } = this.reading ?? { at: 0, kind: 'final' as const, text: '', source: 'none' };
    const text = `${this.settled} ${words.text}`.trim();
    return this.settled ? { kind: words.kind, source: words.source, text } : { ...words, text };
  }

  /** Whether the words so far account for all the speech so far. */
  get covered(): boolean {
    const { reading } = this;
    if (!reading) return false;
    return reading.pause === undefined ? reading.at >= this.speechUntil - INTERIM_LAG_MS : reading.pause === this.pause;
  }

  /** When the words may be acted on if they are clear, given a pause. */
  get wordsRestAt(): number {
    return this.reading?.kind === 'fragment' ? this.reading.at + FRAGMENT_MS : -Infinity;
  }

  get overlong(): boolean {
    return this.heardUntil - this.startedAt >= maxUtteranceMs(this.context.listen);
  }

  get finalDueAt(): number | undefined {
    if (this.endedAt === undefined || this.result) return undefined;
    const whole = this.covered && this.words.text !== '';
    return this.endedAt + (whole ? FINAL_WAIT_MS : FIRST_WORDS_WAIT_MS + this.speechMs * WAIT_PER_SPEECH_MS);
  }

  voice(until: number, speech: boolean, now: number): void {
    this.heardUntil = until;
    this.progressAt = now;
    if (!speech) return;
    this.speechUntil = until;
    this.pause = undefined;
  }

  read(words: Words, now: number): void {
    const last = this.reading;
    if (last?.kind === 'final') this.settled = this.words.text.slice(0, MAX_TEXT_CHARS);
    const before = words.kind === 'fragment' && last?.kind === 'fragment' ? last.text : '';
    this.reading = { ...words, text: (before + words.text).slice(0, MAX_TEXT_CHARS), at: now };
    this.checked = false;
    if (this.fedUntil === undefined) this.voice(now, true, now);
  }

  pausesAt(detectorBehind: boolean): number {
    return this.silentFor(PAUSE_MS, detectorBehind);
  }

  endsAt(detectorBehind: boolean): number {
    return this.silentFor(
      this.taken === undefined ? endSilenceMs(this.context.listen) : TAKEN_SILENCE_MS,
      detectorBehind,
    );
  }

  /** When the silence will be this long if the detector says no more. */
  private silentFor(silenceMs: number, detectorBehind: boolean): number {
    const missingMs = silenceMs - (this.heardUntil - this.speechUntil);
    if (missingMs <= 0) return this.progressAt;
    const graceMs = this.fedUntil === undefined ? 0 : detectorBehind ? SLOW_DETECTOR_MS : STALL_MS;
    return this.progressAt + graceMs + missingMs;
  }
}
