import type { Codec } from '../../engine/audio/g711.js';
import type { CallerEvent, IgnoredReason } from '../../engine/input.js';
import type { Listen, Meaning, Understand } from '../../engine/listening.js';
import { MASK } from '../../engine/sealed.js';
import type { Stage } from '../../engine/stage.js';
import { hearsUrgent, listenSince, urgentIn } from '../../engine/urgent.js';
import type { SessionEvent } from '../messages.js';
import { earliest, type Outlet } from '../outlet.js';
import type { Recorder } from '../recorder.js';
import type { Playout } from '../speaking/playout.js';
import { Ear } from './ear.js';
import type { EchoGuard } from './echo.js';
import { type Frame, Inbound } from './inbound.js';
import { isBackchannel, isEcho, isUrgent, type Overlap, urgentName } from './overlap.js';
import type { Turn, TurnContext } from './turn.js';
import { isClear } from './turn-rules.js';
import { type Floor, PRE_ROLL_MS, Turns } from './turns.js';

/** "Uh-huh" that the prompt outlasts by less than this is an answer to it. */
const LAST_WORDS_MS = 300;
/** With less sound of its own than this, a turn on a line that turns out to echo was the echo. */
const MIN_OWN_SOUND_MS = 100;
/** The end of a word can trail the detector's verdict. */
const TAIL_MS = 500;

export type HearingEvent = Extract<SessionEvent, { type: 'voice' | 'words' | 'recognition_failed' }>;

/** The rest of the line, as the listener sees it. */
export interface Surroundings {
  outlet: Outlet;
  understand: Understand;
  playout: Playout;
  echo: EchoGuard;
  recorder(): Recorder | undefined;
  stage(): Stage;
  /** Whether input now must be kept out of the recording. */
  mayBeSecret(): boolean;
  /** Every utterance ends here, with no input if it was noise or was ignored. */
  heard(input: CallerEvent | undefined): void;
}

function listenIn({ context, takenAs }: Turn, stage: Stage): Listen {
  const listen = listenSince(stage.listen, context.began);
  if (takenAs.length === 0) return listen;
  return { ...listen, interrupts: listen.interrupts.filter(({ name }) => !takenAs.includes(name)) };
}

/** From the caller's audio to their words: what was said, when it ended, and whether it was meant for us. */
export class Listener implements Floor {
  private readonly ear: Ear;
  private readonly turns: Turns;
  private inbound: Inbound;
  private echoed = false;
  private understood: { stage: Stage; reading: string; listen: Listen; meaning: Meaning } | undefined;

  constructor(private readonly line: Surroundings) {
    this.ear = new Ear(line.outlet, line.echo);
    this.turns = new Turns(line.outlet, this.ear, this);
    this.inbound = this.newInbound();
  }

  /** When the oldest utterance that has no words yet began. */
  get busySince(): number | undefined {
    return this.turns.pending[0]?.startedAt;
  }

  /** The caller is saying real words over the line's speech. */
  get barging(): boolean {
    return this.turns.pending.some(({ barging }) => barging);
  }

  get deadline(): number | undefined {
    return earliest(this.inbound.deadline, this.turns.deadline);
  }

  audio(position: number, audio: Uint8Array, codec: Codec, now: number): void {
    this.inbound.receive(position, audio, codec, now, this.turns.open !== undefined);
  }

  handle(event: HearingEvent, now: number): void {
    if (event.type === 'voice') this.turns.voice(event, now);
    else if (event.type === 'words') this.turns.words(event, now);
    else this.turns.failed(event.turn, event.message);
  }

  tick(now: number): void {
    if (this.line.stage().sensitive) for (const turn of this.turns.pending) turn.sensitive = true;
    this.inbound.tick(now);
    this.takeUrgent(now);
    this.turns.tick(now);
  }

  /** Urgent words are acted on as soon as they are read. The turn stays open, so that the rest of it cuts nothing short. */
  private takeUrgent(now: number): void {
    const [turn] = this.turns.pending;
    if (turn && !turn.result && hearsUrgent(this.line.stage().listen)) this.takeIfUrgent(turn, now);
  }

  private takeIfUrgent(turn: Turn, now: number): void {
    const overlap = this.overlap(turn, now);
    const { listen, meaning } = overlap;
    const name = urgentIn(listen, meaning);
    const { rung } = meaning.why;
    // Words that were taken once may well resemble another alias, so a second interrupt needs its own words, undenied.
    const again = rung === 'urgent' || (rung === 'urgent_scattered' && turn.result !== undefined);
    const due = turn.taken === undefined ? meaning.kind === 'interrupt' : again;
    if (name === undefined || !due || this.reasonToIgnore(turn, overlap)) return;
    this.line.heard(this.inputOf(turn, now));
    turn.takenAs.push(name);
    turn.sensitive ||= this.line.mayBeSecret();
    turn.taken = overlap.text;
    turn.barging = false;
  }

  /** The socket is gone. What was being said is still heard out. */
  endAudio(now: number): void {
    this.turns.endOpen(now);
    this.inbound = this.newInbound();
    this.ear.reset();
  }

  /** The caller has said that they are done. */
  endTurn(now: number): void {
    this.turns.endOpen(now);
  }

  /** Keeps out of the recording whatever may yet prove to be a secret. */
  concealPending(): void {
    for (const turn of this.turns.pending) this.conceal(turn);
  }

  context(startedAt: number): TurnContext {
    const { listen, visit, bargeIn } = this.line.stage();
    const { playout } = this.line;
    return { listen, began: visit, shielded: (!bargeIn || playout.failedToAsk) && playout.goesOnAfter(startedAt) };
  }

  interruptible(now: number): boolean {
    const { bargeIn, holdsWords } = this.line.stage();
    return bargeIn && !holdsWords && this.line.playout.goesOnAfter(now);
  }

  reading(turn: Turn, now: number): void {
    const { text } = turn.words;
    if (turn.taken !== undefined || !this.line.playout.goesOnAfter(turn.startedAt)) {
      this.caption(turn, text, false);
      return;
    }
    const overlap = this.overlap(turn, now);
    const real = text !== '' && !this.reasonToIgnore(turn, overlap);
    this.caption(turn, real ? text : '', false);
    if (!real || !this.interruptible(now)) return;
    const { listen, meaning } = overlap;
    turn.barging ||=
      meaning.kind === 'interrupt' ||
      isUrgent(overlap) ||
      (listen.expect.kind !== 'nothing' && meaning.kind !== 'check_in');
  }

  isClear(turn: Turn, now: number): boolean {
    const overlap = this.overlap(turn, now);
    if (turn.taken !== undefined || isUrgent(overlap)) return false;
    return overlap.text !== '' && isClear(overlap.listen, overlap.meaning) && !this.reasonToIgnore(turn, overlap);
  }

  finished(turn: Turn, now: number): void {
    this.conceal(turn);
    if (turn.taken !== undefined) {
      this.takeIfUrgent(turn, now);
      this.finishTaken(turn);
      return;
    }
    const input = this.inputOf(turn, now);
    this.caption(turn, input?.type === 'transcript' ? input.text : '', true);
    this.line.heard(input);
  }

  private finishTaken(turn: Turn): void {
    const { text } = turn.words;
    this.caption(turn, text, true);
    if (text.split(' ').length <= (turn.taken ?? '').split(' ').length) return;
    this.line.outlet.report({ type: 'notice', about: 'ignored', reason: 'same_answer', heard: text });
  }

  private inputOf(turn: Turn, now: number): CallerEvent | undefined {
    const { outlet, playout, stage } = this.line;
    const { text, alternatives, confidence, source } = turn.words;
    // A caller who answered and could not be heard is asked again, but a prompt is not cut for an unknown sound.
    if (!text && (turn.result === 'heard' || playout.goesOnAfter(turn.speechUntil))) return undefined;
    const reason = text && this.reasonToIgnore(turn, this.overlap(turn, now));
    if (reason) {
      this.echoed ||= reason === 'echo';
      outlet.report({ type: 'notice', about: 'ignored', reason, heard: text });
      return undefined;
    }
    const secret = turn.sensitive && !stage().sensitive;
    const urgent = secret ? urgentName(this.overlap(turn, now)) : undefined;
    if (secret && urgent === undefined) {
      outlet.warn('sensitive_words_dropped', 'Words begun at a sensitive question ended after it, and were not kept.');
      return undefined;
    }
    const [startedAt, endedAt] = [
      Math.round(Math.min(turn.startedAt, now)),
      Math.round(Math.min(turn.speechUntil, now)),
    ];
    const input = { type: 'transcript' as const, began: turn.context.began, text, source, startedAt, endedAt };
    if (urgent !== undefined) return { ...input, text: urgent };
    return { ...input, ...(alternatives && { alternatives }), ...(confidence !== undefined && { confidence }) };
  }

  private overlap(turn: Turn, now: number): Overlap {
    const { text, alternatives, confidence } = turn.words;
    const stage = this.line.stage();
    // A final mostly repeats the last reading, and each reading is weighed more than once.
    const reading = `${turn.id} ${turn.takenAs.length} ${confidence} ${text}`;
    if (this.understood?.stage !== stage || this.understood.reading !== reading) {
      const listen = listenIn(turn, stage);
      const meaning = this.line.understand(listen, { kind: 'speech', text, alternatives, confidence }, now);
      this.understood = { stage, reading, listen, meaning };
    }
    const { listen, meaning } = this.understood;
    return { text, confidence, startedAt: turn.startedAt, endedAt: turn.speechUntil, listen, meaning };
  }

  private reasonToIgnore(turn: Turn, overlap: Overlap): IgnoredReason | undefined {
    const { playout, echo, stage } = this.line;
    if (turn.context.shielded && !isUrgent(overlap)) return 'no_barge_in';
    if (isEcho(overlap, echo, this.echoed)) return 'echo';
    const talkedOver = playout.goesOnAfter(turn.speechUntil + LAST_WORDS_MS);
    return talkedOver && isBackchannel(overlap, stage().after === 'listen') ? 'backchannel' : undefined;
  }

  private caption(turn: Turn, text: string, final: boolean): void {
    const shown = text && (turn.sensitive || this.line.mayBeSecret()) ? MASK : text;
    this.line.outlet.send({
      type: 'caption',
      id: `${turn.context.began}/${turn.id}`,
      who: 'caller',
      text: shown,
      final,
    });
  }

  private conceal(turn: Turn): void {
    if (!turn.sensitive && !this.line.mayBeSecret()) return;
    this.line.recorder()?.conceal(turn.startedAt - PRE_ROLL_MS, turn.speechUntil + TAIL_MS);
  }

  private hear(frame: Frame): void {
    const { open } = this.turns;
    const foundEcho = this.ear.hear(frame, open !== undefined);
    if (!foundEcho || !open || this.ear.ownSoundMs(open.startedAt, Infinity) >= MIN_OWN_SOUND_MS) return;
    this.turns.dropOpen();
    this.line.outlet.report({ type: 'notice', about: 'ignored', reason: 'echo', heard: '' });
  }

  private newInbound(): Inbound {
    return new Inbound({
      placed: ({ at, audio, codec }) => this.line.recorder()?.heard(at, audio, codec),
      ordered: (frame) => this.hear(frame),
      shifted: (byMs, now) => {
        this.turns.endOpen(now);
        this.ear.reset();
        // Audio that was ahead of the clock is being put right. Audio that was behind it was misplaced until now.
        if (byMs > 0) this.line.recorder()?.doubt('caller', now);
      },
      flooded: () =>
        this.line.outlet.warn('audio_flood', 'Audio came much faster than real time, and some was dropped.'),
    });
  }
}
