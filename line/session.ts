import type { Codec } from '../engine/audio/g711.js';
import type { Hangup, LineEvent } from '../engine/call/input.js';
import type { Understand } from '../engine/call/listening.js';
import type { Sentence } from '../engine/call/stage.js';
import type { CallState } from '../engine/call/state.js';
import type { TraceEvent } from '../engine/call/trace.js';
import type { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { PollReply } from '../engine/protocol/messages.js';
import type { Vault } from '../engine/sealed.js';
import type { Status } from './browser.js';
import { Line } from './line.js';
import type { Effect, SessionEvent } from './messages.js';
import { earliest } from './output.js';
import { Recorder } from './recorder.js';
import { Socket } from './socket.js';
import type { FromFarEnd, Translator, WireMessage } from './transport.js';
import { WorkflowLink } from './uplink.js';

/** With no socket and no workflow to hand the call to for this long, its memory is given back. */
const ABANDON_MS = 15 * 60_000;
/** Each warning is an input in the call's history, and a far end can cause these as fast as it can send. */
const FLOODING = new Set(['malformed_message', 'key_rate', 'audio_flood', 'carrier_error', 'unsupported_codec']);
const MAX_WARNINGS = { flooding: 5, other: 100 };

export interface SessionOptions {
  /** From `GatewayHalf.begin` or `.resume`. The session feeds it, `attach` included. */
  half: GatewayHalf;
  understand: Understand;
  vault: Vault;
  /** A clip that is in memory now, as bare G.711. It must not block. */
  peekClip(sentence: Sentence, codec: Codec): Uint8Array | undefined;
  record: boolean;
  /** Takes each message for the far end as it is made, in place of `send` effects, so that audio waits for no bookkeeping. */
  send?(data: WireMessage): void;
  /** How long inputs that start no job may gather into one signal. Default 0. */
  lingerMs?(): number;
}

/** One call on one gateway, with no socket, clock or promise. */
export class Session {
  private readonly half: GatewayHalf;
  private readonly line: Line;
  private readonly link: WorkflowLink;
  private socket: Socket | undefined;
  /** Kept apart, so that no other work comes between a key and its audio. */
  private sends: Effect[] = [];
  private effects: Effect[] = [];
  private trace: TraceEvent[] = [];
  private readonly warnings = new Map<string, number>();
  private lastId = 0;
  private everAttached = false;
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
        send: (message) => this.socket?.send(message),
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
    if (!this.everAttached) return this.socket?.deadline;
    const line = this.state.phase === 'over' ? undefined : this.line.deadline;
    const abandonAt = this.aloneSince === undefined ? undefined : this.aloneSince + ABANDON_MS;
    return earliest(line, this.link.deadline(this.attached), this.socket?.deadline, abandonAt);
  }

  /** Never throws. Carry out the effects in order, then set one timer for `deadline`. */
  handle(event: SessionEvent, now: number): Effect[] {
    if (this.finished) return [];
    this.guarded(now, () => this.dispatch(event, now));
    return this.sends.splice(0).concat(this.effects.splice(0));
  }

  private get attached(): boolean {
    return this.socket?.attached === true;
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
    if (type === 'message') this.received(this.socket?.read(event.data), now);
    else if (type === 'voice' || type === 'words' || type === 'recognition_failed') line.listener.handle(event, now);
    else if (type === 'connected') this.connected(event.translator, now);
    else if (type === 'disconnected') this.dropSocket(now);
    else if (type === 'hangup') this.beginEnding(event, now);
    else if (type === 'fault') line.report(event);
    else if (type === 'model_used') line.report({ type: 'notice', about: 'model', use: event.use });
    else if (type === 'warning') this.warn(event.code, event.message);
    else if (type === 'signal_delivered') link.signalDelivered();
    else if (type === 'signal_failed') link.signalFailed(now);
    else if (type === 'poll_replied') this.polled(event.reply, now);
    else if (type === 'poll_failed') link.pollEnded(false, now);
    else if (type !== 'tick') line.playout.handle(event, now);
    else if (now >= (this.socket?.deadline ?? Infinity)) this.close('refused', now);
  }

  private connected(translator: Translator, now: number): void {
    this.dropSocket(now);
    const { send = (data: WireMessage) => void this.sends.push({ type: 'send', data }) } = this.options;
    this.socket = new Socket(translator, send, now);
    if (translator.started) this.attach(now);
  }

  private attach(now: number): void {
    const { socket } = this;
    if (!socket || socket.attached || this.ending || this.state.phase === 'over') return;
    // What the last socket left unsaid comes before the new one's arrival.
    this.drain(now);
    socket.attach();
    this.everAttached = true;
    this.aloneSince = undefined;
    const request = (effect: Effect) => this.effects.push(effect);
    const recorder = this.options.record ? new Recorder(this.state.startedAt, now, request) : undefined;
    this.line.attach(socket.translator.codec, recorder);
    this.hear({ type: 'attach', transport: socket.translator.transport }, now);
  }

  private received(message: FromFarEnd | undefined, now: number): void {
    if (message?.type === 'malformed') this.refuse(message, now);
    else if (message?.type === 'stopped') this.close('stopped', now);
    else if (message?.type === 'started') {
      this.attach(now);
      if (message.noAudio) this.warn('unsupported_codec', message.noAudio);
    } else if (message && this.attached && !this.ending) this.fromCaller(message, now);
  }

  private fromCaller(message: FromFarEnd, now: number): void {
    const { line } = this;
    if (message.type === 'audio') line.listener.audio(message.position, message.audio, message.codec, now);
    else if (message.type === 'key') line.key(message, now);
    else if (message.type === 'mark') line.playout.acknowledged(message.name, now);
    else if (message.type === 'text') line.typed(message.text, message.id, now);
    else if (message.type === 'typing') line.typing(now);
    else if (message.type === 'hangup') this.beginEnding({ type: 'hangup', by: 'caller' }, now);
    else if (message.type === 'carrier_error') this.warn('carrier_error', message.message);
  }

  private refuse({ message, fatal }: Extract<FromFarEnd, { type: 'malformed' }>, now: number): void {
    this.socket?.send({ type: 'error', message });
    if (this.everAttached) this.warn('malformed_message', message);
    if (fatal) this.close('refused', now);
    else if (this.socket?.countMalformed() && this.attached) {
      this.line.report({ type: 'fault', message: 'The far end kept sending messages that make no sense.' });
    }
  }

  private polled(reply: PollReply, now: number): void {
    const live = this.state.phase !== 'over';
    if (live && reply.status === 'offers' && reply.offers.some(({ body }) => body.type === 'hangup')) {
      this.beginEnding(reply, now);
      return;
    }
    this.link.pollEnded(true, now);
    this.trace.push(...this.half.receive(reply, now));
    if (!this.half.fenced) return;
    this.line.detach(now);
    if (reply.status === 'fenced') {
      this.finish({ type: 'finished', why: 'fenced', connectedAt: reply.connectedAt }, now);
      return;
    }
    // The workflow was ended from outside, so nothing else will take the caller off a silent line.
    if (this.attached && this.state.stage.after !== 'leave') this.effects.push({ type: 'hang_up' });
    this.endLine(now);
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
    while (this.everAttached && this.state.phase !== 'over' && !this.half.fenced) {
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
    if (ending && this.everAttached && this.line.listener.busySince === undefined) {
      this.ending = undefined;
      if ('type' in ending) this.hear(ending, now);
      else {
        this.link.pollEnded(true, now);
        this.trace.push(...half.receive(ending, now));
      }
    }
    if (this.state.phase === 'over') this.endLine(now);
    else this.socket?.show(this.line, this.state);
    if (this.trace.length > 0) this.effects.push({ type: 'trace', events: this.trace.splice(0) });
    if (this.everAttached) this.link.pump(this.attached, now, this.effects);

    const neverCame = !this.everAttached && (!this.socket || ending !== undefined);
    if (half.finished) this.finish({ type: 'finished', why: 'over' }, now);
    else if (neverCame || now >= (this.aloneSince ?? Infinity) + ABANDON_MS) {
      this.finish({ type: 'finished', why: 'abandoned' }, now);
    }
  }

  private endLine(now: number): void {
    this.line.finishRecording(now);
    this.socket?.end(this.state.outcome ?? 'lost');
    this.close('ended', now);
  }

  private close(reason: Extract<Effect, { type: 'close' }>['reason'], now: number): void {
    if (!this.socket) return;
    this.dropSocket(now);
    this.effects.push({ type: 'close', reason });
  }

  private dropSocket(now: number): void {
    const { attached } = this;
    this.socket = undefined;
    this.aloneSince ??= now;
    if (!attached) return;
    this.line.detach(now);
    this.line.finishRecording(now);
  }

  private finish(effect: Extract<Effect, { type: 'finished' }>, now: number): void {
    this.line.finishRecording(now);
    this.finished = true;
    this.effects.push(effect);
  }

  private warn(code: string, message: string): void {
    const count = (this.warnings.get(code) ?? 0) + 1;
    this.warnings.set(code, count);
    if (count > MAX_WARNINGS[FLOODING.has(code) ? 'flooding' : 'other']) return;
    this.line.report({ type: 'notice', about: 'warning', code, message });
  }
}
