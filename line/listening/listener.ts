import type { Codec } from '../../engine/audio/g711.js';
import type { CallerEvent, IgnoredReason } from '../../engine/call/input.js';
import type { Listen, Meaning, Understand } from '../../engine/call/listening.js';
import type { Stage } from '../../engine/call/stage.js';
import { hearsUrgent, listenSince, urgentIn } from '../../engine/call/urgent.js';
import { MASK } from '../../engine/sealed.js';
import { earliest, type Output } from '../output.js';
import type { Recorder } from '../recorder.js';
import type { Playout } from '../speaking/playout.js';
import { isBackchannel, isEcho, isUrgent, type Overlap, urgentName } from './barge-in.js';
import type { EchoDetector } from './echo.js';
import { Endpointer, type EndpointerHost } from './endpointer.js';
import { isClear } from './endpointing.js';
import { type Frame, JitterBuffer } from './jitter-buffer.js';
import { NoiseGate } from './noise-gate.js';
import { type PendingUtterance, PRE_ROLL_MS, type UtteranceContext } from './utterance.js';

/** "Uh-huh" that the prompt outlasts by less than this is an answer to it. */
const LAST_WORDS_MS = 300;
/** With less sound of its own than this, an utterance on a line that turns out to echo was the echo. */
const MIN_OWN_SOUND_MS = 100;
/** The end of a word can trail the detector's verdict. */
const TAIL_MS = 500;

/** The rest of the line, as the listener sees it. */
export interface ListenerHost {
  output: Output;
  understand: Understand;
  playout: Playout;
  echo: EchoDetector;
  recorder(): Recorder | undefined;
  stage(): Stage;
  /** Whether input now must be kept out of the recording. */
  mayBeSecret(): boolean;
  /** Every utterance ends here, with no input if it was noise or was ignored. */
  heard(input: CallerEvent | undefined): void;
}

function listenIn({ context, takenAs }: PendingUtterance, stage: Stage): Listen {
  const listen = listenSince(stage.listen, context.began);
  if (takenAs.length === 0) return listen;
  return { ...listen, interrupts: listen.interrupts.filter(({ name }) => !takenAs.includes(name)) };
}

/** From the caller's audio to their words: what was said, when it ended, and whether it was meant for us. */
export class Listener implements EndpointerHost {
  private readonly gate: NoiseGate;
  readonly endpointer: Endpointer;
  private jitterBuffer: JitterBuffer;
  private echoed = false;
  private understood: { stage: Stage; reading: string; listen: Listen; meaning: Meaning } | undefined;

  constructor(private readonly line: ListenerHost) {
    this.gate = new NoiseGate(line.output, line.echo);
    this.endpointer = new Endpointer(line.output, this.gate, this);
    this.jitterBuffer = this.newJitterBuffer();
  }

  /** When the oldest utterance that has no words yet began. */
  get busySince(): number | undefined {
    return this.endpointer.pending[0]?.startedAt;
  }

  /** The caller is saying real words over the line's speech. */
  get bargesIn(): boolean {
    return this.endpointer.pending.some(({ bargesIn }) => bargesIn);
  }

  get deadline(): number | undefined {
    return earliest(this.jitterBuffer.deadline, this.endpointer.deadline);
  }

  audio(position: number, audio: Uint8Array, codec: Codec, now: number): void {
    this.jitterBuffer.receive(position, audio, codec, now, this.endpointer.open !== undefined);
  }

  tick(now: number): void {
    if (this.line.stage().sensitive) for (const utterance of this.endpointer.pending) utterance.sensitive = true;
    this.jitterBuffer.tick(now);
    const [oldest] = this.endpointer.pending;
    if (oldest && !oldest.result && hearsUrgent(this.line.stage().listen)) this.takeIfUrgent(oldest, now);
    this.endpointer.tick(now);
  }

  /** Urgent words are acted on as soon as they are read. The utterance stays open, so that the rest of it cuts nothing short. */
  private takeIfUrgent(utterance: PendingUtterance, now: number): void {
    const overlap = this.overlap(utterance, now);
    const { listen, meaning } = overlap;
    const name = urgentIn(listen, meaning);
    const { rung } = meaning.why;
    // Words that were taken once may well resemble another alias, so a second interrupt needs its own words, undenied.
    const again = rung === 'urgent' || (rung === 'urgent_scattered' && utterance.result !== undefined);
    const due = utterance.taken === undefined ? meaning.kind === 'interrupt' : again;
    if (name === undefined || !due || this.reasonToIgnore(utterance, overlap)) return;
    this.line.heard(this.inputOf(utterance, now));
    utterance.takenAs.push(name);
    utterance.sensitive ||= this.line.mayBeSecret();
    utterance.taken = overlap.text;
    utterance.bargesIn = false;
  }

  /** The socket is gone. What was being said is still heard out. */
  endAudio(now: number): void {
    this.endpointer.endOpen(now);
    this.jitterBuffer = this.newJitterBuffer();
    this.gate.reset();
  }

  /** Keeps out of the recording whatever may yet prove to be a secret. */
  redactPending(): void {
    for (const utterance of this.endpointer.pending) this.redact(utterance);
  }

  context(startedAt: number): UtteranceContext {
    const { listen, visit, bargeIn } = this.line.stage();
    const { playout } = this.line;
    const uninterruptible = (!bargeIn || playout.failedToAsk) && playout.goesOnAfter(startedAt);
    return { listen, began: visit, uninterruptible };
  }

  interruptible(now: number): boolean {
    const { bargeIn, holdsWords } = this.line.stage();
    return bargeIn && !holdsWords && this.line.playout.goesOnAfter(now);
  }

  reading(utterance: PendingUtterance, now: number): void {
    const { text } = utterance.words;
    if (utterance.taken !== undefined || !this.line.playout.goesOnAfter(utterance.startedAt)) {
      this.caption(utterance, text, false);
      return;
    }
    const overlap = this.overlap(utterance, now);
    const real = text !== '' && !this.reasonToIgnore(utterance, overlap);
    this.caption(utterance, real ? text : '', false);
    if (!real || !this.interruptible(now)) return;
    const { listen, meaning } = overlap;
    utterance.bargesIn ||=
      meaning.kind === 'interrupt' ||
      isUrgent(overlap) ||
      (listen.expect.kind !== 'nothing' && meaning.kind !== 'check_in');
  }

  isClear(utterance: PendingUtterance, now: number): boolean {
    const overlap = this.overlap(utterance, now);
    if (utterance.taken !== undefined || isUrgent(overlap)) return false;
    return overlap.text !== '' && isClear(overlap.listen, overlap.meaning) && !this.reasonToIgnore(utterance, overlap);
  }

  finished(utterance: PendingUtterance, now: number): void {
    this.redact(utterance);
    if (utterance.taken === undefined) {
      const input = this.inputOf(utterance, now);
      this.caption(utterance, input?.type === 'transcript' ? input.text : '', true);
      this.line.heard(input);
      return;
    }
    this.takeIfUrgent(utterance, now);
    const { text } = utterance.words;
    this.caption(utterance, text, true);
    if (text.split(' ').length > utterance.taken.split(' ').length) this.line.output.ignore('same_answer', text);
  }

  private inputOf(utterance: PendingUtterance, now: number): CallerEvent | undefined {
    const { output, playout, stage } = this.line;
    const { text, alternatives, confidence, source } = utterance.words;
    // A caller who answered and could not be heard is asked again, but a prompt is not cut for an unknown sound.
    if (!text && (utterance.result === 'heard' || playout.goesOnAfter(utterance.speechUntil))) return undefined;
    const reason = text && this.reasonToIgnore(utterance, this.overlap(utterance, now));
    if (reason) {
      this.echoed ||= reason === 'echo';
      output.ignore(reason, text);
      return undefined;
    }
    const secret = utterance.sensitive && !stage().sensitive;
    const urgent = secret ? urgentName(this.overlap(utterance, now)) : undefined;
    if (secret && urgent === undefined) {
      output.warn('sensitive_words_dropped', 'Words begun at a sensitive question ended after it, and were not kept.');
      return undefined;
    }
    const startedAt = Math.round(Math.min(utterance.startedAt, now));
    const endedAt = Math.round(Math.min(utterance.speechUntil, now));
    const input = { type: 'transcript' as const, began: utterance.context.began, text, source, startedAt, endedAt };
    if (urgent !== undefined) return { ...input, text: urgent };
    return { ...input, ...(alternatives && { alternatives }), ...(confidence !== undefined && { confidence }) };
  }

  private overlap(utterance: PendingUtterance, now: number): Overlap {
    const { text, alternatives, confidence } = utterance.words;
    const stage = this.line.stage();
    // A final mostly repeats the last reading, and each reading is checked more than once.
    const reading = `${utterance.id} ${utterance.takenAs.length} ${confidence} ${text}`;
    if (this.understood?.stage !== stage || this.understood.reading !== reading) {
      const listen = listenIn(utterance, stage);
      const meaning = this.line.understand(listen, { kind: 'speech', text, alternatives, confidence }, now);
      this.understood = { stage, reading, listen, meaning };
    }
    const { listen, meaning } = this.understood;
    return { text, confidence, startedAt: utterance.startedAt, endedAt: utterance.speechUntil, listen, meaning };
  }

  private reasonToIgnore(utterance: PendingUtterance, overlap: Overlap): IgnoredReason | undefined {
    const { playout, echo, stage } = this.line;
    if (utterance.context.uninterruptible && !isUrgent(overlap)) return 'no_barge_in';
    if (isEcho(overlap, echo, this.echoed)) return 'echo';
    const talkedOver = playout.goesOnAfter(utterance.speechUntil + LAST_WORDS_MS);
    return talkedOver && isBackchannel(overlap, stage().after === 'listen') ? 'backchannel' : undefined;
  }

  private caption({ id, context, sensitive }: PendingUtterance, said: string, final: boolean): void {
    const text = said && (sensitive || this.line.mayBeSecret()) ? MASK : said;
    this.line.output.send({ type: 'caption', id: `${context.began}/${id}`, who: 'caller', text, final });
  }

  private redact(utterance: PendingUtterance): void {
    if (!utterance.sensitive && !this.line.mayBeSecret()) return;
    this.line.recorder()?.redact(utterance.startedAt - PRE_ROLL_MS, utterance.speechUntil + TAIL_MS);
  }

  private hear(frame: Frame): void {
    const { open } = this.endpointer;
    const foundEcho = this.gate.hear(frame, open !== undefined);
    if (!foundEcho || !open || this.gate.ownSoundMs(open.startedAt, Infinity) >= MIN_OWN_SOUND_MS) return;
    this.endpointer.dropOpen();
    this.line.output.ignore('echo', '');
  }

  private newJitterBuffer(): JitterBuffer {
    return new JitterBuffer({
      placed: ({ at, audio, codec }) => this.line.recorder()?.heard(at, audio, codec),
      ordered: (frame) => this.hear(frame),
      shifted: (byMs, now) => {
        this.endpointer.endOpen(now);
        this.gate.reset();
        // Audio that was ahead of the clock is being put right. Audio that was behind it was misplaced until now.
        if (byMs > 0) this.line.recorder()?.markUnverified('caller', now);
      },
      flooded: () =>
        this.line.output.warn('audio_flood', 'Audio came much faster than real time, and some was dropped.'),
    });
  }
}
