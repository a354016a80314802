import type { InputBody, LineEvent } from '../call/input.js';
import { MAX_INPUTS } from '../call/limits.js';
import type { CallStart, CallState } from '../call/state.js';
import type { StepEvent } from '../call/trace.js';
import type { Plan } from '../plan/plan.js';
import { initialState, planOf, step } from '../step.js';
import { digestOf } from './digest.js';
import { type Interpreters, toInput } from './interpreting.js';
import type { Batch, ClaimReply, JournalEntry, Poll, PollReply } from './messages.js';
import { OneAnswer } from './one-answer.js';
import { HEARTBEAT_MS } from './watchdog.js';

/** How long an input that moves the call nowhere waits to share a signal. By default a silence is noticed sooner. */
const MINOR_WAIT_MS = 8000;
/** Keeps one signal far below Temporal's payload limit, even after a long outage. */
const MAX_BATCH_ENTRIES = 50;
/** Room past the call's cap for its goodbye. Beyond it only results and the hang-up are taken, which bounds the queue. */
const LAST_INPUT = MAX_INPUTS + 100;

export interface GatewayOptions extends Interpreters {
  heartbeatMs?: number;
}

/** The gateway's half of the call protocol: it orders a call's inputs, runs ahead on them, and reports them. */
export class GatewayHalf {
  readonly plan: Plan;
  /** Set once another line, or the watchdog, has taken the call. This half then does nothing more. */
  fenced = false;
  /** When this half's line last connected. */
  connectedAt = 0;
  private unsent: JournalEntry[] = [];
  private inFlight: number | undefined;
  /** The number of the last input that someone is waiting on, which may not linger. */
  private urgentSeq = 0;
  /** Inputs that only begin a hold line, or say that one, or a question, was heard. A line that resumes needs neither. */
  private readonly minor = new WeakSet<JournalEntry>();
  private lastSentAt: number;
  private seenOffer = 0;
  private readonly oneAnswer: OneAnswer;
  private heldSince: number | null = null;

  private constructor(
    readonly start: CallStart,
    public state: CallState,
    readonly epoch: number,
    private readonly options: GatewayOptions,
  ) {
    this.plan = planOf(start);
    this.lastSentAt = state.now;
    this.oneAnswer = new OneAnswer(options, (earlier, event, now) => toInput(this.plan, earlier, event, now, options));
  }

  static begin(start: CallStart, options: GatewayOptions): GatewayHalf {
    return new GatewayHalf(start, initialState(start), 1, options);
  }

  static resume({ start, state, epoch }: Extract<ClaimReply, { granted: true }>, options: GatewayOptions): GatewayHalf {
    return new GatewayHalf(start, state, epoch, options);
  }

  /** Inputs that the workflow has not yet confirmed. */
  get pending(): number {
    return this.unsent.length;
  }

  get finished(): boolean {
    return this.fenced || (this.state.phase === 'over' && this.unsent.length === 0);
  }

  /** Fenced, yet by the watchdog or by an older line: if this line is still open, the gateway should claim the call again. */
  get mayReclaim(): boolean {
    return this.fenced && this.state.phase !== 'over' && (this.heldSince === null || this.heldSince < this.connectedAt);
  }

  hear(event: LineEvent, now: number): StepEvent[] {
    if (event.type === 'attach') this.connectedAt = now;
    if (this.state.seq >= LAST_INPUT && event.type !== 'hangup') return [];
    const released = this.oneAnswer.released(this.state, event, now).flatMap((press) => this.hear(press, now));
    let body: InputBody;
    try {
      body = this.oneAnswer.inputOf(this.state, event, now);
    } catch (error) {
      body = {
        type: 'fault',
        message: `An input could not be understood: ${error instanceof Error ? error.message : error}`,
      };
    }
    const before = this.state;
    const events = this.apply(body, now);
    this.oneAnswer.applied(before, this.state, body, event);
    return [...released, ...events];
  }

  private apply(body: InputBody, at: number, offer?: number): StepEvent[] {
    // After the hang-up the workflow orders inputs, so a number given here could clash with one of its own.
    if (this.fenced || this.state.phase === 'over') return [];
    const input = { ...body, seq: this.state.seq + 1, at };
    const { state, events } = step(this.plan, this.state, input);
    const awaited = body.type === 'attach' || body.type === 'command' || state.phase === 'over';
    if (awaited || state.jobCount > this.state.jobCount) this.urgentSeq = input.seq;
    const entry = { ...input, reached: digestOf(state), ...(offer !== undefined && { offer }) };
    const heardOut = body.type === 'audio_done' && state.stage.id === this.state.stage.id;
    if (heardOut || (body.type === 'timeout' && body.timer === 'hold')) this.minor.add(entry);
    this.state = state;
    this.unsent.push(entry);
    return events;
  }

  /**
   * When to call `nextBatch`; undefined while one is in flight, or when all is done. Inputs that nobody waits on may
   * linger to share a signal. With no `lingerMs`, as when the line has gone, none does.
   */
  batchDueAt(lingerMs?: number): number | undefined {
    if (this.inFlight !== undefined || this.finished) return undefined;
    const [oldest] = this.unsent;
    if (!oldest) return this.heartbeatAt;
    if (lingerMs === undefined || oldest.seq <= this.urgentSeq) return oldest.at;
    const moving = this.unsent.find((entry) => !this.minor.has(entry));
    return Math.min(this.heartbeatAt, oldest.at + MINOR_WAIT_MS, (moving?.at ?? Number.POSITIVE_INFINITY) + lingerMs);
  }

  private get heartbeatAt(): number {
    return this.lastSentAt + (this.options.heartbeatMs ?? HEARTBEAT_MS);
  }

  nextBatch(now: number, lingerMs?: number): Batch | undefined {
    const dueAt = this.batchDueAt(lingerMs);
    if (dueAt === undefined || dueAt > now) return undefined;
    const entries = this.unsent.slice(0, MAX_BATCH_ENTRIES);
    this.inFlight = entries.length;
    this.lastSentAt = now;
    return { epoch: this.epoch, connectedAt: this.connectedAt, entries };
  }

  batchDelivered(): void {
    this.unsent = this.unsent.slice(this.inFlight ?? 0);
    this.inFlight = undefined;
  }

  /** It may have arrived all the same. Its entries are sent again, and the workflow drops repeats by number. */
  batchFailed(): void {
    this.inFlight = undefined;
  }

  poll(): Poll {
    return { epoch: this.epoch, seen: this.seenOffer };
  }

  receive(reply: PollReply, now: number): StepEvent[] {
    if (reply.status === 'offers') {
      return reply.offers.flatMap(({ id, body }) => {
        if (id <= this.seenOffer) return [];
        this.seenOffer = id;
        return this.apply(body, now, id);
      });
    }
    // Having hung up itself, this half is only being told what it knows.
    if (reply.status === 'over' && this.state.phase === 'over') this.unsent = [];
    else this.fenced = true;
    this.heldSince = reply.status === 'fenced' ? reply.connectedAt : Number.POSITIVE_INFINITY;
    return [];
  }
}
