import type { Reading, VoiceWindow } from '../../engine/call/listening.js';
import { hearsUrgent } from '../../engine/call/urgent.js';
import { earliest, type Output } from '../output.js';
import type { NoiseGate } from './noise-gate.js';
import { PendingUtterance, type UtteranceContext } from './utterance.js';

/** Less is a click or a breath. */
const MIN_SPEECH_MS = 60;
/** While a prompt plays, speech with no words yet is read this early, and again at this interval, to see if it is real. */
const FIRST_PROBE_MS = 900;
const NEXT_PROBE_MS = 1_500;
/** A recogniser that reads only at pauses is asked this often for the words of a caller who makes none. */
const URGENT_PROBE_MS = 2_000;
/** More than a caller can get ahead of a working recogniser. */
const MAX_PENDING = 8;

/** What the endpointer needs to know of the call, and what it tells it. */
export interface EndpointerHost {
  context(now: number): UtteranceContext;
  /** Whether the line is talking, and would stop for real words. */
  interruptible(now: number): boolean;
  /** The words so far have changed. */
  reading(utterance: PendingUtterance, now: number): void;
  /** Whether the words so far are a whole answer. */
  isClear(utterance: PendingUtterance, now: number): boolean;
  /** Each utterance once, in the order in which they began. */
  finished(utterance: PendingUtterance, now: number): void;
}

/** Decides where utterances begin and end, by our own detector and timers and never by the recogniser's. */
export class Endpointer {
  /** Oldest first. Only the last can be open. */
  readonly pending: PendingUtterance[] = [];
  private onset: number | undefined;

  constructor(
    private readonly output: Output,
    private readonly gate: NoiseGate,
    private readonly host: EndpointerHost,
  ) {}

  get open(): PendingUtterance | undefined {
    const utterance = this.pending.at(-1);
    return utterance?.open ? utterance : undefined;
  }

  get deadline(): number | undefined {
    const { open } = this;
    const finals = this.pending.map(({ finalDueAt }) => finalDueAt);
    if (!open) return earliest(...finals);
    const { behind } = this.gate;
    return earliest(...finals, open.endsAt(behind), open.pause === undefined ? open.pausesAt(behind) : undefined);
  }

  voice(window: VoiceWindow, now: number): void {
    const speech = this.gate.judge(window);
    const until = window.at + window.durationMs;
    this.onset = speech ? (this.onset ?? window.at) : undefined;
    const utterance = this.open ?? this.begin(until, now);
    if (!utterance) return;
    utterance.voice(until, speech, now);
    if (until > utterance.fedUntil) {
      const samples = this.gate.samples(utterance.fedUntil, until);
      this.output.request({ type: 'utterance_audio', utterance: utterance.id, samples });
      utterance.fedUntil = until;
    }
    if (speech) this.probe(utterance, now);
  }

  words(words: Reading, now: number): void {
    const utterance = this.find(words.utterance);
    if (!utterance) return;
    utterance.read(words, now);
    // A recogniser's own endpoint counts only when ours has come, or when the answer is whole.
    if (words.kind === 'final' && (!utterance.open || this.host.isClear(utterance, now)))
      this.settle(utterance, 'heard');
    if (!utterance.result) this.host.reading(utterance, now);
  }

  failed(id: number, message: string): void {
    const utterance = this.find(id);
    if (!utterance) return;
    this.output.warn('recognition_failed', `The caller spoke and could not be heard: ${message}`);
    this.settle(utterance, 'failed');
  }

  /** No more audio will come. */
  endOpen(now: number): void {
    this.onset = undefined;
    if (this.open) this.end(this.open, now);
  }

  /** The open utterance was not the caller. */
  dropOpen(): void {
    const utterance = this.open;
    if (!utterance) return;
    this.onset = undefined;
    this.settle(utterance, 'heard');
    this.pending.pop();
  }

  tick(now: number): void {
    if (this.pending.length === 0) return;
    if (this.open) this.advance(this.open, now);
    for (const utterance of this.pending) {
      if (now < (utterance.finalDueAt ?? Infinity) && this.pending.length <= MAX_PENDING) continue;
      if (utterance.words.text) this.settle(utterance, 'heard');
      else this.failed(utterance.id, 'the recogniser gave no answer in time');
      break;
    }
    for (let [utterance] = this.pending; utterance?.result; [utterance] = this.pending) {
      this.pending.shift();
      this.host.finished(utterance, now);
    }
  }

  private find(id: number): PendingUtterance | undefined {
    return this.pending.find((utterance) => utterance.id === id && !utterance.result);
  }

  /** Begins an utterance, if there has been enough speech by `until`. */
  private begin(until: number, now: number): PendingUtterance | undefined {
    const { onset } = this;
    if (onset === undefined || until - onset < MIN_SPEECH_MS) return undefined;
    const utterance = new PendingUtterance(this.output.nextId(), this.host.context(onset), onset, now);
    this.pending.push(utterance);
    this.output.request({ type: 'utterance_begin', utterance: utterance.id, listen: utterance.context.listen });
    return utterance;
  }

  private probe(utterance: PendingUtterance, now: number): void {
    const dueMs = utterance.probedMs === 0 ? FIRST_PROBE_MS : utterance.probedMs + NEXT_PROBE_MS;
    const mayBargeIn = utterance.speechMs >= dueMs && !utterance.bargesIn && this.host.interruptible(now);
    const mayBeUrgent =
      utterance.speechMs >= utterance.askedMs + URGENT_PROBE_MS && hearsUrgent(utterance.context.listen);
    if (utterance.covered || !((mayBargeIn && utterance.taken === undefined) || mayBeUrgent)) return;
    utterance.askedMs = utterance.speechMs;
    utterance.probedMs = utterance.speechMs;
    this.output.request({ type: 'utterance_pause', utterance: utterance.id, pause: this.output.nextId() });
  }

  private advance(utterance: PendingUtterance, now: number): void {
    const { behind } = this.gate;
    if (utterance.overlong || now >= utterance.endsAt(behind)) {
      this.end(utterance, now);
      return;
    }
    if (utterance.pause === undefined && now >= utterance.pausesAt(behind)) {
      utterance.pause = this.output.nextId();
      utterance.checked = false;
      utterance.askedMs = utterance.speechMs;
      this.output.request({ type: 'utterance_pause', utterance: utterance.id, pause: utterance.pause });
    }
    if (utterance.pause === undefined || utterance.checked || !utterance.covered) return;
    utterance.checked = true;
    if (this.host.isClear(utterance, now)) this.settle(utterance, 'heard');
  }

  private end(utterance: PendingUtterance, now: number): void {
    this.onset = undefined;
    if (utterance.words.kind === 'final' && utterance.covered) {
      this.settle(utterance, 'heard');
      return;
    }
    utterance.endedAt = now;
    this.output.request({ type: 'utterance_end', utterance: utterance.id });
  }

  private settle(utterance: PendingUtterance, result: 'heard' | 'failed'): void {
    if (utterance.result) return;
    utterance.result = result;
    this.output.request({ type: 'utterance_cancel', utterance: utterance.id });
  }
}
