import type { Codec } from '../engine/audio/g711.js';
import type { Hangup, LineEvent } from '../engine/call/input.js';
import type { Understand } from '../engine/call/listening.js';
import type { Sentence } from '../engine/call/stage.js';
import type { CallState } from '../engine/call/state.js';
import type { StepEvent } from '../engine/call/trace.js';
import type { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { PollReply } from '../engine/protocol/messages.js';
import type { Vault } from '../engine/sealed.js';
import { traceOf } from '../engine/wording/sentences.js';
import { Display } from './display.js';
import { Line } from './line.js';
import type { Effect, SessionEvent } from './messages.js';
import { earliest } from './output.js';
import { Recorder } from './recorder.js';
import type { FromFarEnd, Status, ToFarEnd, Translator, WireMessage } from './transport.js';

/** With no socket and no workflow to hand the call to for this long, its memory is given back. */
const ABANDON_MS = 15 * 60_000;
/** Each warning is an input in the call's history, and a far end can cause these as fast as it can send. */
const FLOODING = new Set(['malformed_message', 'key_rate', 'audio_flood', 'carrier_error', 'unsupported_codec']);
const MAX_WARNINGS = { flooding: 5, other: 100 };
/** A few are a client's slip. This many are a client that will never work. */
const MAX_MALFORMED = 25;
/** Retries start quickly, as a caller may be waiting for a job, and slow to what a recovering server can take. */
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2_000;

export interface SessionOptions {
  /** From `GatewayHalf.begin` or `.resume`. The session feeds it, `attach` included. */
  half: GatewayHalf;
  understand: Understand;
  vault: Vault;
  /** A clip that is in memory now, as bare G.711. It must not block. */
  peekClip(sentence: Sentence, codec: Codec): Uint8Array | undefined;
  record: boolean;
  /** Takes each message for the far end as it is made, so that audio waits for no bookkeeping. It must not call back. */
  send(data: WireMessage): void;
  /** How long inputs that start no job may gather into one signal. Default 0. */
  lingerMs?(): number;
}

/**
 * One call on one gateway, with no socket, clock or promise. A message is read by its translator and given to the line.
 * What the line reports goes to the gateway's half, which steps the call, and the link signals it to the workflow.
 */
export class Session {
  private readonly half: GatewayHalf;
  private readonly line: Line;
  private readonly link: WorkflowLink;
  private socket: { translator: Translator; display?: Display; malformed: number } | undefined;
  /** False with no socket, and with one that came when the call was already ending. */
  private attached = false;
  private readonly effects: Effect[] = [];
  private readonly trace: StepEvent[] = [];
  private readonly warnings = new Map<string, number>();
  private lastId = 0;
  private aloneSince: number | undefined;
  /** A hang-up that waits for the caller's last words, so that a message left just before it is kept. */
  private ending: Hangup | PollReply | undefined;
  private faults = 0;
  private finished = false;

  constructor(private readonly options: SessionOptions) {
    const { half, understand, vault, peekClip, lingerMs = () => 0 } = options;
    this.half = half;
    this.link = new WorkflowLink(half, lingerMs);
    this.line = new Line({
      understand,
      vault,
      peekClip,
      stage: half.state.stage,
      holdsSecrets: Object.values(half.plan.slots).some(({ sensitive }) => sensitive),
      output: {
        request: (effect) => this.effects.push(effect),
        send: (message) => this.send(message),
        warn: (code, message) => this.warn(code, message),
        nextId: () => ++this.lastId,
      },
    });
  }

  get state(): CallState {
    return this.half.state;
  }

  get activity(): Status['line'] {
    return this.line.activity;
  }

  /** When to send the next `tick`, in epoch milliseconds. */
  get deadline(): number | undefined {
    if (this.finished) return undefined;
    const line = this.state.phase === 'over' ? undefined : this.line.deadline;
    const abandonAt = this.aloneSince === undefined ? undefined : this.aloneSince + ABANDON_MS;
    return earliest(line, this.link.deadline(this.attached), abandonAt);
  }

  /** The first event is `connected`. Never throws. Carry out the effects in order, then set one timer for `deadline`. */
  handle(event: SessionEvent, now: number): Effect[] {
    if (this.finished) return [];
    this.guarded(now, () => this.dispatch(event, now));
    return this.effects.splice(0);
  }

  private send(message: ToFarEnd): void {
    if (message.type === 'caption') this.socket?.display?.captions.push(message);
    else this.write(message);
  }

  private write(message: ToFarEnd): void {
    const data = this.socket?.translator.write(message);
    if (data !== undefined) this.options.send(data);
  }

  /** A bug ends this call with an apology, or without one if the apology fails too. */
  private guarded(now: number, work: () => void): void {
    try {
      work();
      this.settle(now);
    } catch (error) {
      const message = `The line failed: ${error instanceof Error ? error.message : error}`;
      const faults = ++this.faults;
      if (faults === 1) this.guarded(now, () => this.line.report({ type: 'fault', message }));
      else if (faults === 2) this.guarded(now, () => this.hear({ type: 'hangup', by: 'riff', outcome: 'error' }, now));
      else {
        this.finished = true;
        this.effects.push({ type: 'finished', why: 'abandoned' });
      }
    }
  }

  private dispatch(event: SessionEvent, now: number): void {
    const { type } = event;
    const { line, link } = this;
    if (type === 'message') this.received(this.socket?.translator.read(event.data), now);
    else if (type === 'voice') line.listener.endpointer.voice(event, now);
    else if (type === 'words') line.listener.endpointer.words(event, now);
    else if (type === 'recognition_failed') line.listener.endpointer.failed(event.utterance, event.message);
    else if (type === 'connected') this.connected(event.translator, now);
    else if (type === 'disconnected') this.dropSocket(now);
    else if (type === 'hangup') this.beginEnding(event, now);
    else if (type === 'fault') line.report(event);
    else if (type === 'model_used') line.report({ type: 'notice', about: 'model', use: event.use });
    else if (type === 'warning') this.warn(event.code, event.message);
    else if (type === 'signal_delivered') link.signalEnded(true, now);
    else if (type === 'signal_failed') link.signalEnded(false, now);
    else if (type === 'poll_replied') this.polled(event.reply, now);
    else if (type === 'poll_failed') link.pollEnded(false, now);
    else if (type !== 'tick') line.playout.handle(event, now);
  }

  private connected(translator: Translator, now: number): void {
    this.dropSocket(now);
    this.socket = { translator, display: translator.displays ? new Display() : undefined, malformed: 0 };
    if (this.ending || this.state.phase === 'over') return;
    // What an earlier socket left unsaid comes before the new one's arrival.
    if (this.half.connectedAt > 0) this.drain(now);
    this.attached = true;
    this.aloneSince = undefined;
    this.send({ type: 'ready' });
    const request = (effect: Effect) => this.effects.push(effect);
    const recorder = this.options.record ? new Recorder(this.state.startedAt, now, request) : undefined;
    this.line.attach(translator.codec, recorder);
    this.hear({ type: 'attach', transport: translator.transport }, now);
    if (translator.noAudio) this.warn('unsupported_codec', translator.noAudio);
  }

  private received(message: FromFarEnd | undefined, now: number): void {
    const { line } = this;
    if (message?.type === 'malformed') this.refuse(message, now);
    else if (message?.type === 'stopped') this.close('ended', now);
    else if (!message || this.ending || !this.attached) return;
    else if (message.type === 'audio') line.listener.audio(message.position, message.audio, message.codec, now);
    else if (message.type === 'key') line.keypad.press(message, now);
    else if (message.type === 'mark') line.playout.acknowledged(message.name, now);
    else if (message.type === 'text') line.typed(message.text, message.id, now);
    else if (message.type === 'typing') line.timers.typing(now);
    else if (message.type === 'hangup') this.beginEnding({ type: 'hangup', by: 'caller' }, now);
    else this.warn('carrier_error', message.message);
  }

  private refuse({ message, fatal }: Extract<FromFarEnd, { type: 'malformed' }>, now: number): void {
    this.send({ type: 'error', message });
    this.warn('malformed_message', message);
    if (fatal) this.close('refused', now);
    else if (this.socket && ++this.socket.malformed === MAX_MALFORMED && this.attached) {
      this.line.report({ type: 'fault', message: 'The far end kept sending messages that make no sense.' });
    }
  }

  private polled(reply: PollReply, now: number): void {
    const live = this.state.phase !== 'over';
    if (live && reply.status === 'offers' && reply.offers.some(({ body }) => body.type === 'hangup')) {
      this.beginEnding(reply, now);
      return;
    }
    this.receive(reply, now);
    if (!this.half.fenced) return;
    this.line.detach(now);
    if (reply.status === 'fenced') {
      this.finish('fenced', now);
      return;
    }
    // The workflow was ended from outside, so nothing else will take the caller off a silent line.
    if (this.attached && this.state.stage.after !== 'leave') this.effects.push({ type: 'hang_up' });
    this.endLine(now);
  }

  private receive(reply: PollReply, now: number): void {
    this.link.pollEnded(true, now);
    this.trace.push(...this.half.receive(reply, now));
  }

  private beginEnding(ending: Hangup | PollReply, now: number): void {
    if (this.ending || this.state.phase === 'over') return;
    this.ending = ending;
    this.line.beginEnding(now);
  }

  private hear(event: LineEvent, now: number): void {
    const live = this.state.phase !== 'over';
    this.trace.push(...this.half.hear(event, now));
    const ours = event.type === 'hangup' && event.by === 'riff' && this.state.stage.after !== 'leave';
    if (live && ours && this.attached) this.effects.push({ type: 'hang_up' });
  }

  private drain(now: number): void {
    while (this.state.phase !== 'over' && !this.half.fenced) {
      this.line.follow(this.state.stage, now);
      const event = this.line.next(now);
      if (!event) return;
      this.hear(event, now);
    }
  }

  private settle(now: number): void {
    if (this.finished) return;
    this.drain(now);
    const { ending, half } = this;
    if (ending && this.line.listener.busySince === undefined) {
      this.ending = undefined;
      if ('type' in ending) this.hear(ending, now);
      else this.receive(ending, now);
    }
    if (this.state.phase === 'over') this.endLine(now);
    else if (this.attached)
      for (const one of this.socket?.display?.changes(this.line, this.state) ?? []) this.write(one);
    // Worded only now, so that a key's audio does not wait for it.
    const stepped = this.trace.splice(0);
    if (stepped.length > 0) this.effects.push({ type: 'trace', events: traceOf(stepped, half.plan.language) });
    this.link.pump(this.attached, now, this.effects);
    if (half.finished) this.finish('over', now);
    else if (now >= (this.aloneSince ?? Infinity) + ABANDON_MS) this.finish('abandoned', now);
  }

  private endLine(now: number): void {
    this.line.finishRecording(now);
    for (const caption of this.socket?.display?.captions ?? []) this.write(caption);
    this.write({ type: 'end', outcome: this.state.outcome ?? 'lost' });
    this.close('ended', now);
  }

  private close(reason: Extract<Effect, { type: 'close' }>['reason'], now: number): void {
    if (!this.socket) return;
    this.dropSocket(now);
    this.effects.push({ type: 'close', reason });
  }

  private dropSocket(now: number): void {
    this.socket = undefined;
    this.aloneSince ??= now;
    if (!this.attached) return;
    this.attached = false;
    this.line.detach(now);
    this.line.finishRecording(now);
  }

  private finish(why: Extract<Effect, { type: 'finished' }>['why'], now: number): void {
    this.line.finishRecording(now);
    this.finished = true;
    this.effects.push({ type: 'finished', why });
  }

  private warn(code: string, message: string): void {
    const count = (this.warnings.get(code) ?? 0) + 1;
    this.warnings.set(code, count);
    if (count > MAX_WARNINGS[FLOODING.has(code) ? 'flooding' : 'other']) return;
    this.line.report({ type: 'notice', about: 'warning', code, message });
  }
}

class Backoff {
  until = -Infinity;
  private delayMs = FIRST_RETRY_MS;

  tried(succeeded: boolean, now: number): void {
    this.until = succeeded ? -Infinity : now + this.delayMs;
    this.delayMs = succeeded ? FIRST_RETRY_MS : Math.min(LAST_RETRY_MS, this.delayMs * 2);
  }
}

/** Keeps one signal and one poll going to the workflow. */
class WorkflowLink {
  private readonly signals = new Backoff();
  private readonly polls = new Backoff();
  private polling = false;
  private workflowExists: boolean;

  constructor(
    private readonly half: GatewayHalf,
    private readonly lingerMs: () => number,
  ) {
    this.workflowExists = half.state.seq > 0 || half.epoch > 1;
  }

  deadline(connected: boolean): number | undefined {
    return earliest(this.signalAt(connected), this.pollAt);
  }

  pump(connected: boolean, now: number, effects: Effect[]): void {
    const batch = now >= (this.signalAt(connected) ?? Infinity) && this.half.nextBatch(now);
    if (batch) effects.push({ type: 'signal', batch });
    if (now < (this.pollAt ?? Infinity)) return;
    this.polling = true;
    effects.push({ type: 'poll', poll: this.half.poll() });
  }

  signalEnded(delivered: boolean, now: number): void {
    if (delivered) this.half.batchDelivered();
    else this.half.batchFailed();
    this.signals.tried(delivered, now);
    this.workflowExists ||= delivered;
  }

  pollEnded(replied: boolean, now: number): void {
    this.polling = false;
    this.polls.tried(replied, now);
  }

  /** A gateway with no socket sends no heartbeat, so that the watchdog restarts the stream or ends the call. */
  private signalAt(connected: boolean): number | undefined {
    if (!connected && this.half.pending === 0) return undefined;
    const dueAt = this.half.batchDueAt(connected ? this.lingerMs() : undefined);
    return dueAt === undefined ? undefined : Math.max(dueAt, this.signals.until);
  }

  private get pollAt(): number | undefined {
    const wanted = this.workflowExists && !this.polling && !this.half.finished;
    return wanted ? this.polls.until : undefined;
  }
}
