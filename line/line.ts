import type { Codec } from '../engine/audio/g711.js';
import { type CallerEvent, ignored, type LineEvent } from '../engine/call/input.js';
import type { Heard, Understand } from '../engine/call/listening.js';
import type { Stage } from '../engine/call/stage.js';
import { hearsUrgent, urgentIn } from '../engine/call/urgent.js';
import { MASK } from '../engine/sealed.js';
import { EchoDetector } from './listening/echo.js';
import { Listener } from './listening/listener.js';
import { earliest, type Output } from './output.js';
import type { Recorder } from './recorder.js';
import type { Voice } from './speaking/clip-queue.js';
import { Playout } from './speaking/playout.js';
import { StageTimers } from './timers.js';
import type { KeyPress, Status } from './transport.js';

/** A key's tone is in the audio before the carrier reports the key, and a long press goes on after. */
const TONE_BEFORE_MS = 1_500;
const TONE_AFTER_MS = 1_000;
/** How long a hang-up waits for words begun during the goodbye, in case they are urgent. */
const LAST_WORDS_MS = 5_000;
/** More than anyone says during one verdict. */
const MAX_HELD = 16;
/** A dialler's stored string comes in one burst. No finger keeps up 15 a second. */
const KEY_BURST = 64;
const KEYS_PER_SECOND = 15;
const REMEMBERED_KEYS = 256;
/** How long a key waits for one that it overtook. */
const REORDER_MS = 60;

export interface LineOptions extends Omit<Voice, 'codec'> {
  output: Omit<Output, 'report' | 'ignore'>;
  understand: Understand;
  stage: Stage;
  /** The flow has sensitive slots, so input that no question asked for may be one, given ahead. */
  holdsSecrets: boolean;
}

const heardIn = (input: CallerEvent): Heard =>
  input.type === 'dtmf' ? { kind: 'key', key: input.key } : { ...input, kind: 'speech' };

/** One call's audio. It makes the line match a stage, and gives back what the engine needs to know, one event at a time. */
export class Line {
  readonly playout: Playout;
  readonly listener: Listener;
  /** Caller's inputs dealt with, and timers run out. */
  counts = { heard: 0, timeouts: 0 };
  private stage: Stage;
  /** The stage that was last started. */
  private followed: string | undefined;
  private readonly output: Output;
  readonly keypad: Keypad;
  readonly timers = new StageTimers();
  private readonly events: LineEvent[] = [];
  /** Inputs that wait for a later stage, oldest first. */
  private held: CallerEvent[] = [];
  /** Set while a far end can hear us. */
  private codec: Codec | undefined;
  private recorder: Recorder | undefined;
  private sensitiveSince: number | undefined;
  /** Keys that wait for the words before them: a `#` that ended a spoken answer, or the digits after a code's letters. */
  private afterWords: CallerEvent[] = [];
  private ending = false;
  /** Set once the last words have been said. */
  private hangsUpBy: number | undefined;

  constructor(private readonly options: LineOptions) {
    const echo = new EchoDetector();
    this.stage = options.stage;
    this.output = {
      ...options.output,
      report: (event) => this.events.push(event),
      ignore: (reason, heard) => this.events.push({ type: 'notice', about: 'ignored', reason, heard }),
    };
    this.playout = new Playout(this.output, [
      echo,
      { sent: (piece) => this.recorder?.sent(piece), cleared: (now) => this.recorder?.cleared(now) },
    ]);
    this.keypad = new Keypad(this.output, (key, now) => this.pressed(key, now));
    this.listener = new Listener({
      output: this.output,
      understand: options.understand,
      playout: this.playout,
      echo,
      recorder: () => this.recorder,
      stage: () => this.stage,
      mayBeSecret: () => this.mayBeSecret,
      heard: (input) => this.heard(input),
    });
  }

  get activity(): Status['line'] {
    if (this.listener.busySince !== undefined && (!this.playout.active || this.listener.bargesIn)) return 'hearing';
    if (this.playout.active) return 'speaking';
    return this.codec && this.stage.after === 'listen' ? 'listening' : 'waiting';
  }

  get deadline(): number | undefined {
    const { listener, recorder } = this;
    const recordsAt = recorder?.waitsFor(listener.busySince) ? undefined : recorder?.deadline;
    const timer = this.ending ? undefined : this.timers.deadline(listener.busySince);
    return earliest(this.playout.deadline, listener.deadline, this.keypad.deadline, timer, recordsAt, this.hangsUpBy);
  }

  /** The stage starts again at the next `follow`. */
  attach(codec: Codec, recorder: Recorder | undefined): void {
    this.codec = codec;
    this.recorder = recorder;
    this.followed = undefined;
    this.counts = { heard: 0, timeouts: 0 };
  }

  detach(now: number): void {
    this.keypad.release(now);
    this.playout.cut(now);
    this.listener.endAudio(now);
    this.timers.stopForCaller();
    this.codec = undefined;
  }

  /** The call is about to end: nothing more is said or timed, and what the caller said last no longer waits. */
  beginEnding(now: number): void {
    this.detach(now);
    this.ending = true;
    this.events.unshift(...this.held.splice(0));
  }

  finishRecording(now: number): void {
    this.redactStage(now);
    this.listener.redactPending();
    this.recorder?.finish(now);
    this.recorder = undefined;
  }

  typed(text: string, id: string | undefined, now: number): void {
    if (!this.keypad.admits(id, now)) return;
    const began = this.stage.visit;
    this.caption(text.trim());
    this.heard(
      text.trim() ? { type: 'transcript', began, text, source: 'typed', startedAt: now, endedAt: now } : undefined,
    );
  }

  report(event: LineEvent): void {
    this.events.push(event);
  }

  follow(stage: Stage, now: number): void {
    if (stage.id === this.followed) return;
    this.followed = stage.id;
    this.playout.cut(now);
    this.redactStage(now);
    this.stage = stage;
    this.sensitiveSince = stage.sensitive ? now : undefined;
    this.timers.enter(stage);
    this.hangsUpBy = undefined;
    if (!this.codec) return;
    if (stage.speech.length > 0 || stage.talk) this.playout.start(stage, { ...this.options, codec: this.codec }, now);
    else this.afterSpeech(now);
    if (stage.listen.expect.kind !== 'nothing' || hearsUrgent(stage.listen))
      this.output.request({ type: 'expect', listen: stage.listen });
  }

  /** The next thing for the engine. `follow` its stage before asking again. */
  next(now: number): LineEvent | undefined {
    for (;;) {
      // Nothing is played or timed while inputs are queued, as they may change the stage.
      if (this.events.length === 0) this.listen(now);
      if (this.events.length === 0) this.act(now);
      const event = this.events.shift();
      if (event?.type === 'audio_done') this.audioDone(event, now);
      if (event?.type !== 'dtmf' && event?.type !== 'transcript') return event;
      const admitted = this.admit(event, now);
      // An input that repeats part of an entry leaves the stage as it is, but the caller has not paused.
      if (admitted === event && this.stage.timer?.name === 'entry') this.timers.restart(this.stage, now);
      if (admitted) return admitted;
    }
  }

  private get mayBeSecret(): boolean {
    const { sensitive, listen } = this.stage;
    return sensitive === true || (this.options.holdsSecrets && listen.expect.kind === 'nothing');
  }

  private listen(now: number): void {
    this.keypad.tick(now);
    this.listener.tick(now);
    if (this.listener.busySince === undefined) this.releaseKeys();
  }

  private releaseKeys(): void {
    for (const press of this.afterWords.splice(0)) this.heard(press);
  }

  private act(now: number): void {
    const { busySince, bargesIn } = this.listener;
    this.playout.pause(bargesIn && this.stage.bargeIn, now);
    this.playout.pump(now);
    if (this.recorder && now >= this.recorder.deadline) {
      this.redactStage(now);
      this.recorder.flush(now, busySince);
    }
    if (this.hangsUpBy !== undefined && (busySince === undefined || now >= this.hangsUpBy)) {
      this.hangsUpBy = undefined;
      this.events.push({ type: 'hangup', by: 'riff' });
    }
    const timer = this.events.length === 0 && !this.ending && this.timers.takeDue(now, busySince);
    if (!timer) return;
    this.counts.timeouts++;
    this.events.push({ type: 'timeout', stage: this.stage.id, timer });
  }

  private audioDone({ stage, how }: Extract<LineEvent, { type: 'audio_done' }>, now: number): void {
    if (how === 'timer') this.recorder?.markUnverified('riff', now);
    if (how !== 'cut' && stage === this.stage.id) this.afterSpeech(now);
  }

  private afterSpeech(now: number): void {
    const { after, holdsWords, listen } = this.stage;
    this.timers.run(this.stage, now);
    // Words that waited for a verdict wait for its reply too, so that each is answered in its turn.
    if (!holdsWords) this.events.push(...this.held.splice(0));
    if (after === 'hang_up' || after === 'leave') this.hangsUpBy = now + (hearsUrgent(listen) ? LAST_WORDS_MS : 0);
  }

  private pressed(key: string, now: number): void {
    if (this.mayBeSecret) this.recorder?.redact(now - TONE_BEFORE_MS, now + TONE_AFTER_MS);
    this.caption(key);
    const press = { type: 'dtmf', key, began: this.stage.visit } as const;
    const { expect } = this.stage.listen;
    const slot = expect.kind === 'slot' && this.listener.busySince !== undefined ? expect : undefined;
    const needsLetters = slot?.asked.shape.type === 'code' && slot.asked.shape.pattern?.includes('A') && !slot.entry;
    const endsWords = needsLetters || (slot && key === '#');
    if (!needsLetters) this.releaseKeys();
    if (!endsWords) this.heard(press);
    else {
      this.afterWords.push(press);
      this.listener.endpointer.endOpen(now);
    }
  }

  private caption(text: string): void {
    const id = `${this.stage.id}-${this.output.nextId()}`;
    this.output.send({ type: 'caption', id, who: 'caller', text: text && this.mayBeSecret ? MASK : text, final: true });
  }

  private heard(input: CallerEvent | undefined): void {
    this.counts.heard++;
    if (!input) return;
    // A caller who goes on has heard enough of the reply, and what they said before comes first.
    if (!this.stage.holdsWords && this.stage.bargeIn) this.events.push(...this.held.splice(0));
    this.events.push(input);
  }

  private admit(input: CallerEvent, now: number): LineEvent | undefined {
    const { bargeIn, holdsWords, listen } = this.stage;
    const meaning = hearsUrgent(listen) ? this.options.understand(listen, heardIn(input), now) : undefined;
    if (meaning && urgentIn(listen, meaning) !== undefined) {
      // Words that were waiting their turn must not cut short what the interrupt leads to.
      if (meaning.kind === 'interrupt')
        this.events.push(...this.held.splice(0).map((one) => ignored(one, 'overtaken')));
      return input;
    }
    const uninterruptible = !bargeIn && this.playout.active;
    if (this.playout.failedToAsk || (uninterruptible && this.playout.goesOnAfter(now)))
      return ignored(input, 'no_barge_in');
    // Once the speech has been played, only its acknowledgement stands between the input and the next stage.
    const waits = uninterruptible || (holdsWords && input.type === 'transcript');
    if (!waits || this.ending || this.held.length >= MAX_HELD) return input;
    this.held.push(input);
    return undefined;
  }

  private redactStage(now: number): void {
    if (this.sensitiveSince !== undefined) this.recorder?.redact(this.sensitiveSince, now + TONE_AFTER_MS);
  }
}

/** Lets each key and typed line through once, in order, and at a rate that a person could make. */
export class Keypad {
  deadline: number | undefined;
  private readonly seen = new Set<string>();
  private waiting: KeyPress[] = [];
  private allowance = { left: KEY_BURST, at: 0 };

  constructor(
    private readonly output: Output,
    private readonly pressed: (key: string, now: number) => void,
  ) {}

  press(press: KeyPress, now: number): void {
    if (!this.admits(press.id, now)) return;
    this.waiting.push(press);
    if (press.order?.early) this.deadline ??= now + REORDER_MS;
    else this.release(now);
  }

  tick(now: number): void {
    if (now >= (this.deadline ?? Infinity)) this.release(now);
  }

  release(now: number): void {
    const presses = this.waiting.sort(({ order: a }, { order: b }) =>
      a && b ? a.at - b.at || a.sequence - b.sequence : 0,
    );
    this.waiting = [];
    this.deadline = undefined;
    for (const { key } of presses) this.pressed(key, now);
  }

  admits(id: string | undefined, now: number): boolean {
    if (id !== undefined && this.seen.has(id)) return false;
    const left = Math.min(KEY_BURST, this.allowance.left + ((now - this.allowance.at) * KEYS_PER_SECOND) / 1000);
    this.allowance = { left: left < 1 ? left : left - 1, at: now };
    if (left < 1) {
      this.output.warn('key_rate', `Keys and typed lines past ${KEYS_PER_SECOND} a second were dropped.`);
      return false;
    }
    if (id !== undefined) this.seen.add(id);
    const [oldest] = this.seen;
    if (oldest !== undefined && this.seen.size > REMEMBERED_KEYS) this.seen.delete(oldest);
    return true;
  }
}
