import { wordsOf } from '../../engine/understanding/said.js';
import { hearsUrgent } from '../../engine/urgent.js';
import type { VoiceWindow, Words } from '../messages.js';
import { earliest, type Outlet } from '../outlet.js';
import type { Ear } from './ear.js';
import { Turn, type TurnContext } from './turn.js';

/** Less is a click or a breath. */
const MIN_SPEECH_MS = 60;
/** The detector is late for a soft first sound. */
export const PRE_ROLL_MS = 250;
/** While a prompt plays, speech with no words yet is read this early, and again at this interval, to see if it is real. */
const FIRST_PROBE_MS = 900;
const NEXT_PROBE_MS = 1_500;
/** A recogniser that reads only at pauses is asked this often for the words of a caller who makes none. */
const URGENT_PROBE_MS = 2_000;
/** Words with no sound of their own that follow a turn this closely are its final, reworded. */
const AFTERWORD_MS = 3_000;
/** More than a caller can get ahead of a working recogniser. */
const MAX_PENDING_TURNS = 8;

/** What the turns need to know of the call, and what they tell it. */
export interface Floor {
  context(now: number): TurnContext;
  /** Whether the line is talking, and would stop for real words. */
  interruptible(now: number): boolean;
  /** The words so far have changed. */
  reading(turn: Turn, now: number): void;
  /** Whether the words so far are a whole answer. */
  isClear(turn: Turn, now: number): boolean;
  /** Each turn once, in the order in which they began. */
  finished(turn: Turn, now: number): void;
}

/** Decides where utterances begin and end, by our own detector and timers and never by the recogniser's. */
export class Turns {
  /** Oldest first. Only the last can be open. */
  readonly pending: Turn[] = [];
  private onset: number | undefined;
  private last = { words: '', at: -Infinity };

  constructor(
    private readonly outlet: Outlet,
    private readonly ear: Ear,
    private readonly floor: Floor,
  ) {}

  get open(): Turn | undefined {
    const turn = this.pending.at(-1);
    return turn?.open ? turn : undefined;
  }

  get deadline(): number | undefined {
    const { open } = this;
    const finals = this.pending.map(({ finalDueAt }) => finalDueAt);
    if (!open) return earliest(...finals);
    const { behind } = this.ear;
    const weighsAt = open.covered && !open.weighed ? open.wordsRestAt : undefined;
    return earliest(...finals, open.endsAt(behind), open.pause === undefined ? open.pausesAt(behind) : weighsAt);
  }

  voice(window: VoiceWindow, now: number): void {
    const speech = this.ear.judge(window);
    const until = window.at + window.durationMs;
    this.onset = speech ? (this.onset ?? window.at) : undefined;
    let turn = this.open;
    if (turn?.fedUntil === undefined) {
      if (this.onset === undefined || until - this.onset < MIN_SPEECH_MS) return;
      turn ??= this.begin(this.onset, now);
      turn.fedUntil = this.onset - PRE_ROLL_MS;
      this.outlet.request({ type: 'turn_begin', turn: turn.id, listen: turn.context.listen });
    }
    turn.voice(until, speech, now);
    if (until > turn.fedUntil) {
      this.outlet.request({ type: 'turn_audio', turn: turn.id, samples: this.ear.samples(turn.fedUntil, until) });
      turn.fedUntil = until;
    }
    if (speech) this.probe(turn, now);
  }

  words(words: Words, now: number): void {
    const turn = words.turn === undefined ? this.turnForStray(words, now) : this.find(words.turn);
    if (!turn) return;
    turn.read(words, now);
    if (words.kind === 'final') {
      // A recogniser's own end of turn counts only when ours has come, or when the answer is whole.
      if (!turn.open || turn.fedUntil === undefined || this.floor.isClear(turn, now)) this.settle(turn, 'heard');
    }
    if (!turn.result) this.floor.reading(turn, now);
  }

  failed(id: number, message: string): void {
    const turn = this.find(id);
    if (!turn) return;
    this.outlet.warn('recognition_failed', `The caller spoke and could not be heard: ${message}`);
    this.settle(turn, 'failed');
  }

  /** No more audio will come. */
  endOpen(now: number): void {
    this.onset = undefined;
    if (this.open) this.end(this.open, now);
  }

  /** The open turn was not the caller. */
  dropOpen(): void {
    const turn = this.open;
    if (!turn) return;
    this.onset = undefined;
    this.settle(turn, 'heard');
    this.pending.pop();
  }

  tick(now: number): void {
    if (this.pending.length === 0) return;
    if (this.open) this.advance(this.open, now);
    for (const turn of this.pending) {
      if (now < (turn.finalDueAt ?? Infinity) && this.pending.length <= MAX_PENDING_TURNS) continue;
      if (turn.words.text) this.settle(turn, 'heard');
      else this.failed(turn.id, 'the recogniser gave no answer in time');
      break;
    }
    for (let [turn] = this.pending; turn?.result; [turn] = this.pending) {
      this.pending.shift();
      this.last = { words: wordsOf(turn.words.text).join(' '), at: now };
      this.ear.stirred = this.pending.length > 0;
      this.floor.finished(turn, now);
    }
  }

  private find(id: number): Turn | undefined {
    return this.pending.find((turn) => turn.id === id && !turn.result);
  }

  private begin(startedAt: number, now: number): Turn {
    const turn = new Turn(this.outlet.nextId(), this.floor.context(startedAt), startedAt, now);
    this.pending.push(turn);
    return turn;
  }

  private turnForStray({ text }: Words, now: number): Turn | undefined {
    const turn = this.pending.find(({ result }) => !result);
    if (turn) return turn;
    const said = wordsOf(text).join(' ');
    if (!said) return undefined;
    const again = said === this.last.words || (this.last.words !== '' && now - this.last.at < AFTERWORD_MS);
    if (!again || this.ear.stirred) return this.begin(now, now);
    this.outlet.report({ type: 'notice', about: 'ignored', reason: 'duplicate', heard: text });
    return undefined;
  }

  private probe(turn: Turn, now: number): void {
    const dueMs = turn.probedMs === 0 ? FIRST_PROBE_MS : turn.probedMs + NEXT_PROBE_MS;
    const mayBarge = turn.speechMs >= dueMs && !turn.barging && this.floor.interruptible(now);
    const mayBeUrgent = turn.speechMs >= turn.askedMs + URGENT_PROBE_MS && hearsUrgent(turn.context.listen);
    if (turn.covered || !((mayBarge && turn.taken === undefined) || mayBeUrgent)) return;
    turn.askedMs = turn.speechMs;
    turn.probedMs = turn.speechMs;
    this.outlet.request({ type: 'turn_pause', turn: turn.id, pause: this.outlet.nextId() });
  }

  private advance(turn: Turn, now: number): void {
    const { behind } = this.ear;
    if (turn.overlong || now >= turn.endsAt(behind)) {
      this.end(turn, now);
      return;
    }
    if (turn.pause === undefined && now >= turn.pausesAt(behind)) {
      turn.pause = this.outlet.nextId();
      turn.weighed = false;
      turn.askedMs = turn.speechMs;
      if (turn.fedUntil !== undefined) this.outlet.request({ type: 'turn_pause', turn: turn.id, pause: turn.pause });
    }
    if (turn.pause === undefined || turn.weighed || !turn.covered || now < turn.wordsRestAt) return;
    turn.weighed = true;
    if (this.floor.isClear(turn, now)) this.settle(turn, 'heard');
  }

  private end(turn: Turn, now: number): void {
    this.onset = undefined;
    if (turn.fedUntil === undefined || (turn.words.kind === 'final' && turn.covered)) {
      this.settle(turn, 'heard');
      return;
    }
    turn.endedAt = now;
    this.outlet.request({ type: 'turn_end', turn: turn.id });
  }

  private settle(turn: Turn, result: 'heard' | 'failed'): void {
    if (turn.result) return;
    turn.result = result;
    if (turn.fedUntil !== undefined) this.outlet.request({ type: 'turn_cancel', turn: turn.id });
  }
}
