import type { Logger } from '../adapters/logger.js';
import { atMost } from '../adapters/retry.js';
import { messageOf } from '../adapters/user-error.js';
import type { RecordingChunk } from '../engine/audio/recording.js';
import type { TraceEvent } from '../engine/call/trace.js';
import type { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { Batch, Poll } from '../engine/protocol/messages.js';
import { understand } from '../engine/understanding/understand.js';
import type { Effect, SessionEvent } from '../line/messages.js';
import { Session } from '../line/session.js';
import type { CallArguments } from '../workflows/messages.js';
import { callSpeech } from './call-speech.js';
import { isRecorded } from './config.js';
import { type Connection, reconnect, refuseSocket } from './connection.js';
import type { CallServices } from './dependencies.js';

/** How long the end of a call waits for its last audio to be stored, or a hand-over for its last inputs. */
const FLUSH_MS = 2000;
/** The caller hears nothing while a hand-over waits for Temporal to take its last inputs. */
const LAST_SIGNAL_MS = 400;

/** Two browsers with one ticket would otherwise take the call from each other for ever. */
const dismiss = (older: Connection) => refuseSocket(older, 'moved', 'This call has moved to another connection.');

/**
 * The shell around one session: it brings the clock, the socket and Temporal, and decides nothing. A key comes in at
 * `connect`, its audio leaves by the session's `send`, and it reaches the workflow's history by `signal`.
 */
export class LiveCall {
  /** Set once a hand-over has begun. */
  isLeaving = false;
  private readonly logger: Logger;
  private readonly session: Session;
  private readonly speech: ReturnType<typeof callSpeech>;
  private readonly events: SessionEvent[] = [];
  private finished = false;
  private polling: AbortController | undefined;
  private connection: Connection | undefined;
  private timer: { dueAt: number; handle: NodeJS.Timeout } | undefined;
  private signalling: Promise<void> | undefined;
  private storing: Promise<unknown> = Promise.resolve();
  private reported = { recordingLost: false, temporalAway: false, fault: false };

  constructor(
    private readonly services: CallServices,
    private readonly half: GatewayHalf,
    /** Present until the workflow is known to exist. */
    private begin: CallArguments | undefined,
    /** `reclaim` is a socket that is newer than the one that holds the call now. */
    private readonly onFinished: (reclaim?: Connection) => void,
  ) {
    const { config, speech, vault, lingerMs } = services;
    const { plan, call } = half.start;
    this.logger = services.logger.child({ call: call.id });
    this.speech = callSpeech(services, plan.version, (event) => this.tell(event));
    this.session = new Session({
      half,
      understand,
      vault,
      lingerMs,
      send: (data) => this.connection?.socket.send(data),
      peekClip: (sentence, codec) => speech.clips.peek(sentence, codec, plan.version),
      record: isRecorded(config, plan.name) && isRecorded(config, half.plan.name),
    });
  }

  get over(): boolean {
    return this.half.state.phase === 'over';
  }

  get outcome(): string | null {
    return this.half.state.outcome;
  }

  /** The call goes on, and the workflow has every input and owes the caller nothing. */
  mayMove(onlyWhileListening: boolean): boolean {
    const isRecorded = this.half.pending === 0 && this.half.state.jobs.length === 0;
    return isRecorded && this.outcome === null && (!onlyWhileListening || this.session.activity === 'listening');
  }

  /** The newest socket is the line. */
  connect(connection: Connection): void {
    const { socket, translator } = connection;
    if (this.connection) dismiss(this.connection);
    this.connection = connection;
    this.tell({ type: 'connected', translator });
    if (this.connection !== connection) return;
    socket.listen({
      onMessage: (data) => this.tell({ type: 'message', data }),
      onFlood: () => this.tell({ type: 'fault', message: 'The socket sent too many messages.' }),
      onClose: () => {
        if (!this.over) this.services.metrics.socketsDropped.inc({ transport: translator.transport });
        this.connection = undefined;
        this.tell({ type: 'disconnected' });
      },
    });
  }

  /** Records what it can, and closes the socket in the way that asks the far end to connect again, elsewhere. */
  async handOver(): Promise<void> {
    if (this.isLeaving) return;
    this.isLeaving = true;
    const { connection } = this;
    connection?.socket.hold();
    this.connection = undefined;
    this.tell({ type: 'disconnected' });
    this.tell({ type: 'tick' });
    const signalled = (async () => {
      while (this.signalling) await this.signalling;
    })();
    await atMost(LAST_SIGNAL_MS, signalled);
    // With no other gateway ready, a new stream would fail, so asking for one is left to the workflow.
    const hasSuccessor = this.services.peers.readyBuilds('gateway').length > 0;
    const moving =
      connection && (hasSuccessor ? reconnect(this.services, connection) : connection.socket.close('moved'));
    await atMost(FLUSH_MS, Promise.all([moving, signalled, this.storing]));
    this.finish();
  }

  /** An effect may answer at once, so events queue, and each one's effects run whole and in order. */
  tell(event: SessionEvent): void {
    if (this.finished || this.events.push(event) > 1) return;
    for (const next of this.events) {
      for (const effect of this.session.handle(next, Date.now())) this.attempt(effect);
      if (this.finished) break;
    }
    this.events.length = 0;
    this.arm();
  }

  /** An early tick is harmless, so a timer is replaced only by a sooner one. That spares one on every frame. */
  private arm(): void {
    const { deadline } = this.session;
    if (deadline === undefined || this.finished || (this.timer && this.timer.dueAt <= deadline)) return;
    const dueAt = Math.max(deadline, Date.now());
    clearTimeout(this.timer?.handle);
    const tick = () => {
      this.timer = undefined;
      this.services.metrics.tickLateness.observe(Math.max(0, Date.now() - dueAt) / 1000);
      this.tell({ type: 'tick' });
    };
    this.timer = { dueAt, handle: setTimeout(tick, Math.max(1, Math.ceil(dueAt - Date.now()))) };
  }

  private attempt(effect: Effect): void {
    try {
      const running = this.run(effect);
      if (running instanceof Promise) running.catch((error: unknown) => this.fault(error));
    } catch (error) {
      this.fault(error);
    }
  }

  private fault(err: unknown): void {
    if (this.reported.fault) return;
    this.reported.fault = true;
    this.logger.error({ err }, 'A call hit a fault, and is being ended');
    this.tell({ type: 'fault', message: messageOf(err) });
  }

  private run(effect: Effect): unknown {
    switch (effect.type) {
      case 'signal':
        this.signalling = this.signal(effect.batch);
        return this.signalling;
      case 'poll':
        return this.poll(effect.poll);
      case 'record':
        return this.record(effect.chunk);
      case 'trace':
        return this.observe(effect.events);
      case 'hang_up':
        return this.connection?.phone?.hangUp().catch((err: unknown) => {
          this.logger.warn({ err }, 'The hang-up failed; the workflow will try again');
        });
      case 'close':
        this.connection?.socket.close(effect.reason);
        this.connection = undefined;
        return;
      case 'finished':
        return this.finish();
      default:
        return this.speech.run(effect);
    }
  }

  private async signal(batch: Batch): Promise<void> {
    const { workflows, metrics } = this.services;
    // Encoding a request takes longer than answering a key, so let the caller's audio leave first.
    await new Promise(setImmediate);
    // The hang-up starts the archive, which should find the whole recording.
    if (batch.entries.some(({ type }) => type === 'hangup')) await atMost(FLUSH_MS, this.storing);
    const { call, startedAt } = this.half.start;
    const open = await workflows
      .signal(call.id, { ...batch, startedAt }, this.begin)
      .catch((err: unknown) => this.temporalFailed('signal', err));
    this.signalling = undefined;
    if (open === undefined) return this.tell({ type: 'signal_failed' });
    this.begin = undefined;
    this.reported.temporalAway = false;
    if (batch.entries[0]) metrics.signalLag.observe((Date.now() - batch.entries[0].at) / 1000);
    this.tell({ type: 'signal_delivered' });
    if (!open) this.tell({ type: 'poll_replied', reply: { status: 'over' } });
  }

  private async poll(poll: Poll): Promise<void> {
    // One for each poll, since the SDK leaves its listeners on a signal.
    this.polling = new AbortController();
    const { signal } = this.polling;
    const { call, startedAt } = this.half.start;
    try {
      const reply = await this.services.workflows.poll(call.id, { ...poll, startedAt }, signal);
      this.tell({ type: 'poll_replied', reply });
    } catch (err) {
      if (!signal.aborted && !this.over) this.temporalFailed('poll', err);
      this.tell({ type: 'poll_failed' });
    }
  }

  private temporalFailed(request: string, err: unknown): undefined {
    this.services.metrics.temporalFailures.inc({ request });
    if (!this.reported.temporalAway) this.logger.warn({ err }, 'Temporal is not answering; the call goes on');
    this.reported.temporalAway = true;
  }

  private record(chunk: RecordingChunk): void {
    const { recordings } = this.services;
    const stored = recordings.store(this.half.start, this.session.state.slots, chunk).catch((err: unknown) => {
      this.services.metrics.chunksLost.inc();
      if (this.reported.recordingLost) return;
      this.reported.recordingLost = true;
      this.logger.warn({ err }, 'Part of a recording could not be stored');
      this.tell({ type: 'warning', code: 'recording_lost', message: messageOf(err) });
    });
    this.storing = this.storing.then(() => stored);
  }

  private observe(events: TraceEvent[]): void {
    const { metrics } = this.services;
    for (const event of events) {
      if (event.type === 'warning') metrics.warnings.inc({ code: event.code });
      if (event.type === 'error') {
        metrics.warnings.inc({ code: 'error' });
        // The message may quote a caller's value, so it stays in the trace.
        this.logger.warn({ visit: event.visit_id }, 'A call met an error; see its trace');
      }
      if (event.type === 'call_ended') {
        metrics.ended.inc({ flow: this.half.plan.name, outcome: event.outcome });
        this.logger.info({ outcome: event.outcome, by: event.by }, 'Call ended');
      }
    }
  }

  private finish(): void {
    if (this.finished) return;
    this.finished = true;
    this.polling?.abort();
    clearTimeout(this.timer?.handle);
    this.speech.close();
    const { connection } = this;
    this.connection = undefined;
    const isNewest = this.half.mayReclaim && connection?.socket.open;
    if (isNewest) connection.socket.hold();
    else if (connection) dismiss(connection);
    this.onFinished(isNewest ? connection : undefined);
  }
}
