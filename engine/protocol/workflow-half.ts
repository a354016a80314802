import type { CallStart, CallState } from '../call-state.js';
import type { Input, InputBody, Offered } from '../input.js';
import type { Job } from '../job.js';
import type { Plan } from '../plan.js';
import { initialState, planOf, step } from '../step.js';
import type { TraceEvent } from '../trace.js';
import type { Batch, Claim, ClaimReply, JournalEntry, Offer, Poll, PollReply } from './messages.js';

/** The workflow's half of the call protocol: it keeps the record, and orders inputs only while no gateway does. */
export class WorkflowHalf {
  readonly plan: Plan;
  readonly journal: JournalEntry[] = [];
  /** Each is a bug: the gateway reached another stage on the same inputs, or skipped a number. */
  readonly mismatches: string[] = [];
  state: CallState;
  /** Whether a gateway orders the inputs. */
  attached: boolean;
  /** Whether a gateway has been heard from since the last `watch`. */
  heardThisPeriod = true;
  private epoch: number;
  private connectedAt = 0;
  private claimId: string | undefined;
  private offers: Offer[] = [];
  private lastOfferId = 0;
  private unstarted: Job[] = [];
  private unwritten: JournalEntry[] = [];
  private silentPeriods = 0;
  private restartTried = false;

  constructor(
    readonly start: CallStart,
    { attached }: { attached: boolean },
  ) {
    this.plan = planOf(start);
    this.state = initialState(start);
    this.attached = attached;
    this.epoch = attached ? 1 : 0;
  }

  /** The line is gone and every job has its result. */
  get finished(): boolean {
    return this.state.phase === 'over' && this.state.jobs.length === 0;
  }

  /** Each job is handed out once. */
  takeJobs(): Job[] {
    return this.unstarted.splice(0);
  }

  /** The inputs that were numbered here, each handed out once. */
  takeOrdered(): JournalEntry[] {
    return this.unwritten.splice(0);
  }

  receive({ epoch, connectedAt, entries }: Batch): TraceEvent[] {
    if (epoch !== this.epoch || !this.attached) return [];
    this.heardThisPeriod = true;
    this.restartTried = false;
    this.connectedAt = Math.max(this.connectedAt, connectedAt);
    const events: TraceEvent[] = [];
    for (const entry of entries) {
      if (entry.seq <= this.state.seq) continue;
      if (entry.seq > this.state.seq + 1) {
        this.mismatches.push(`Input ${entry.seq} came after input ${this.state.seq}.`);
        break;
      }
      events.push(...this.advance(entry));
      this.journal.push(entry);
      this.offers = this.offers.filter(({ id }) => id !== entry.offer);
      if (entry.reached !== this.state.stage.id) {
        this.mismatches.push(
          `At input ${entry.seq} the gateway reached ${entry.reached}, and the workflow ${this.state.stage.id}.`,
        );
      }
      if (this.state.phase === 'over') return [...events, ...this.takeOver(entry.at)];
    }
    return events;
  }

  claim({ id, connectedAt }: Claim, now: number): ClaimReply {
    if (this.state.phase === 'over') return { granted: false };
    if (id !== this.claimId || !this.attached) {
      if (this.attached && connectedAt < this.connectedAt) return { granted: false };
      // What the last gateway was offered and never reported must not be lost with it.
      if (this.offers.length > 0) this.displace('Another line took the call over.', now);
      if (this.lineIsGone()) return { granted: false };
      this.epoch++;
      this.attached = true;
      this.claimId = id;
      this.connectedAt = connectedAt;
    }
    this.heardThisPeriod = true;
    return { granted: true, epoch: this.epoch, start: this.start, state: this.state };
  }

  private lineIsGone(): boolean {
    return this.state.phase === 'over';
  }

  /** Undefined while there is nothing to say. */
  answer({ epoch, seen }: Poll): PollReply | undefined {
    if (this.state.phase === 'over') return { status: 'over' };
    if (epoch !== this.epoch || !this.attached)
      return { status: 'fenced', connectedAt: this.attached ? this.connectedAt : null };
    const offers = this.offers.filter(({ id }) => id > seen);
    return offers.length > 0 ? { status: 'offers', offers } : undefined;
  }

  /** Hands something to the gateway to be numbered, or applies it here if no gateway is attached. */
  offer(body: Offered | Extract<InputBody, { type: 'attach' }>, now: number): TraceEvent[] {
    if (!this.attached || body.type === 'attach') return this.attached ? [] : this.order(body, now);
    this.offers.push({ id: ++this.lastOfferId, body });
    return [];
  }

  /**
   * Called once in each watchdog period. After two silent ones in a row the workflow takes the call over and asks for
   * the stream to be restarted; after two more it gives the call up as lost.
   */
  watch(now: number): 'fine' | 'restart_stream' | 'hang_up' {
    const ringing = this.epoch === 0;
    this.silentPeriods = this.heardThisPeriod || ringing ? 0 : this.silentPeriods + 1;
    this.heardThisPeriod = false;
    if (this.silentPeriods < 2 || this.state.phase === 'over') return 'fine';
    this.silentPeriods = 0;
    if (this.attached) this.displace('The gateway fell silent.', now);
    if (this.lineIsGone()) return 'fine';
    if (!this.restartTried && this.state.outcome === null) {
      this.restartTried = true;
      return 'restart_stream';
    }
    this.order({ type: 'hangup', by: 'watchdog', outcome: 'lost' }, now);
    return 'hang_up';
  }

  /** The gateway may have run ahead on inputs that will now never arrive. */
  private displace(reason: string, now: number): void {
    this.order({ type: 'notice', about: 'gap', reason }, now);
    this.takeOver(now);
  }

  private takeOver(now: number): TraceEvent[] {
    this.attached = false;
    return this.offers.splice(0).flatMap(({ body }) => this.order(body, now));
  }

  private order(body: InputBody, at: number): TraceEvent[] {
    const input = { ...body, seq: this.state.seq + 1, at };
    const events = this.advance(input);
    const entry = { ...input, reached: this.state.stage.id };
    this.journal.push(entry);
    this.unwritten.push(entry);
    return events;
  }

  private advance(input: Input): TraceEvent[] {
    const { state, events } = step(this.plan, this.state, input);
    this.unstarted.push(...state.jobs.filter((job) => !this.state.jobs.includes(job)));
    this.state = state;
    return events;
  }
}
