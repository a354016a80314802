import type { TalkerRequest } from '../../engine/call/stage.js';
import { maskText } from '../../engine/sealed.js';
import { saysAny, splitAtStops, splitSentences } from '../../engine/wording/sentences.js';
import { earliest } from '../output.js';

/** About two minutes of speech. A model that says more has run away. */
const MAX_REPLY_CHARS = 2_000;
/** A sentence is known to be whole when the next one starts, or when the stream rests this long on a full stop. */
const REST_MS = 250;
const FULL_STOP = /[.!?…]["'”’)]*\s*$/;
const MARKUP = /[*`]+|^\s*(?:#+|-)\s+/gm;

/** Cuts the Talker's stream into sentences that are safe to say. */
export class TalkerStream {
  private pending = '';
  private received = 0;
  private lastTextAt: number;
  private lastSentenceAt: number;

  constructor(
    readonly id: number,
    private readonly request: TalkerRequest,
    private readonly language: string,
    now: number,
  ) {
    this.lastTextAt = now;
    this.lastSentenceAt = now;
  }

  get overlong(): boolean {
    return this.received >= MAX_REPLY_CHARS;
  }

  get givesUpAt(): number {
    return this.lastSentenceAt + this.request.timeoutMs;
  }

  get deadline(): number | undefined {
    return earliest(this.givesUpAt, this.restsAt);
  }

  /** Returns the sentences that this text completes. */
  add(text: string, now: number): string[] {
    this.pending += text.slice(0, MAX_REPLY_CHARS - this.received);
    this.received += text.length;
    this.lastTextAt = now;
    const pieces = splitAtStops(this.pending, this.language);
    if (pieces.length < 2) return [];
    this.pending = pieces.pop() + (/\s$/.test(this.pending) ? ' ' : '');
    return this.release(pieces, now);
  }

  rested(now: number): string[] {
    return now >= (this.restsAt ?? Infinity) ? this.finish(now, true) : [];
  }

  /** What is left. A stream that broke off keeps its last words only if they make a sentence. */
  finish(now: number, whole: boolean): string[] {
    const pieces = whole || FULL_STOP.test(this.pending) ? splitAtStops(this.pending, this.language) : [];
    this.pending = '';
    return this.release(pieces, now);
  }

  private get restsAt(): number | undefined {
    // "3." may yet become "3.50".
    return FULL_STOP.test(this.pending) && !/\d\.$/.test(this.pending) ? this.lastTextAt + REST_MS : undefined;
  }

  private release(pieces: string[], now: number): string[] {
    // A sealed value is masked, so that no caller can talk the model into having one read aloud.
    const sentences = pieces
      .map((piece) => maskText(piece).replace(MARKUP, ''))
      .filter((piece) => !saysAny(piece, this.request.neverSay))
      .flatMap((piece) => splitSentences(piece, this.language));
    if (sentences.length > 0) this.lastSentenceAt = now;
    return sentences;
  }
}
