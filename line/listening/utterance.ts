import type { Listen, Reading } from '../../engine/call/listening.js';
import { endSilenceMs, maxUtteranceMs } from './endpointing.js';

/** The detector is late for a soft first sound. */
export const PRE_ROLL_MS = 250;
/** A silence this long is worth a reading: with the detector's 32 ms and the recogniser's 170, a reply in under 600. */
const PAUSE_MS = 180;
/** Once an utterance has been acted on, a pause this long lets the caller answer what came of it. */
const TAKEN_SILENCE_MS = 700;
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
  /** How far the recogniser has been given audio. */
  fedUntil: number;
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
  /** All that has been read so far. */
  words: Omit<Reading, 'utterance'> = { kind: 'final', text: '', source: 'none' };
  private heardUntil: number;
  private progressAt: number;
  /** Finals that came while the caller went on. */
  private settled = '';
  private readAt: number | undefined;

  constructor(
    readonly id: number,
    readonly context: UtteranceContext,
    readonly startedAt: number,
    now: number,
  ) {
    this.speechUntil = startedAt;
    this.heardUntil = startedAt;
    this.fedUntil = startedAt - PRE_ROLL_MS;
    this.progressAt = now;
  }

  get open(): boolean {
    return this.endedAt === undefined && this.result === undefined;
  }

  get speechMs(): number {
    return this.speechUntil - this.startedAt;
  }

  /** Whether the words so far account for all the speech so far. */
  get covered(): boolean {
    const { pause } = this.words;
    if (this.readAt === undefined) return false;
    return pause === undefined ? this.readAt >= this.speechUntil - INTERIM_LAG_MS : pause === this.pause;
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

  read(reading: Reading, now: number): void {
    if (this.words.kind === 'final') this.settled = this.words.text.slice(0, MAX_TEXT_CHARS);
    const { kind, source, pause } = reading;
    const text = `${this.settled} ${reading.text.slice(0, MAX_TEXT_CHARS)}`.trim();
    // Its alternatives and confidence are of its own words only.
    this.words = this.settled ? { kind, source, pause, text } : { ...reading, text };
    this.readAt = now;
    this.checked = false;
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
    return this.progressAt + (detectorBehind ? SLOW_DETECTOR_MS : STALL_MS) + missingMs;
  }
}
