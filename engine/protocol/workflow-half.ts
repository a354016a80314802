import type { InputBody, Offered } from '../call/input.js';
import type { Job } from '../call/job.js';
import type { CallStart, CallState } from '../call/state.js';
import type { StepEvent } from '../call/trace.js';
import { type Command, type CommandRefusal, refusalOf } from '../machine/commands.js';
import type { Plan } from '../plan/plan.js';
import { initialState, planOf, step } from '../step.js';
import { differingParts, digestOf } from './digest.js';
import {
  type Batch,
  type Claim,
  type ClaimReply,
  type JournalEntry,
  type Offer,
  type Poll,
  type PollReply,
  type Reported,
  withResult,
} from './messages.js';
import { heardFrom, stepped, type Watchdog } from './watchdog.js';

/** Who holds the call, and what they have yet to number. */
interface Link {
  /** Whether a gateway orders the inputs. */
  attached: boolean;
  epoch: number;
  connectedAt: number;
  claimId?: string;
  offers: Offer[];
  lastOfferId: number;
  watchdog: Watchdog;
}

/** All that another run of the workflow needs to go on from here. */
export interface Checkpoint {
  state: CallState;
  link: Link;
  mismatches: string[];
}

export interface WorkflowOptions {
  attached?: boolean;
  /** How long a gateway may be silent. It must be longer than its heartbeat. */
  watchdogMs?: number;
  from?: Checkpoint;
  /** Told what each input does, as it enters the journal. */
  onEvents?(events: StepEvent[]): void;
}

/** The workflow's half of the call protocol: it keeps the record, and orders inputs only while no gateway does. */
export class WorkflowHalf {
  readonly plan: Plan;
  /** Since the checkpoint, if it began from one. */
  readonly journal: JournalEntry[] = [];
  /** Each is a bug: the gateway reached another state on the same inputs, or skipped a number. The first ends the call. */
  readonly mismatches: string[];
  state: CallState;
  private readonly link: Link;
  private unstarted: Job[] = [];
  private ordered: JournalEntry[] = [];
  /** By offer: told the state that it is about to be applied to. */
  private readonly awaited = new Map<number, (state: CallState) => void>();

  constructor(
    readonly start: CallStart,
    private readonly options: WorkflowOptions,
  ) {
    const { attached = false, watchdogMs, from } = options;
    const watchdog = heardFrom(start.startedAt, watchdogMs);
    this.plan = planOf(start);
    this.state = from?.state ?? initialState(start);
    this.mismatches = from?.mismatches ?? [];
    this.link = from?.link ?? {
      attached,
      epoch: attached ? 1 : 0,
      connectedAt: 0,
      offers: [],
      lastOfferId: 0,
      watchdog,
    };
  }

  /** The epoch of the gateway that orders the inputs, or null while this half does. */
  get holder(): number | null {
    return this.link.attached ? this.link.epoch : null;
  }

  /** The line is gone and every job has its result. */
  get finished(): boolean {
    return this.over && this.state.jobs.length === 0;
  }

  get checkpoint(): Checkpoint {
    return { state: this.state, link: this.link, mismatches: this.mismatches };
  }

  /** When to call `watch`. */
  get watchAt(): number {
    return this.link.watchdog.at;
  }

  private get over(): boolean {
    return this.state.phase === 'over';
  }

  /** Each job is handed out once. */
  takeJobs(): Job[] {
    return this.unstarted.splice(0);
  }

  /** The entries that this half has numbered itself since it was last asked. No signal holds them. */
  takeOrdered(): JournalEntry[] {
    return this.ordered.splice(0);
  }

  receive({ epoch, connectedAt, entries }: Batch<Reported>, now: number): void {
    const { link } = this;
    if (epoch !== link.epoch) return;
    if (link.attached) {
      link.watchdog = heardFrom(now, this.options.watchdogMs);
      link.connectedAt = Math.max(link.connectedAt, connectedAt);
    }
    for (const entry of entries) if (link.attached && entry.seq > this.state.seq) this.accept(entry, now);
    // A gateway that was fenced for a mismatch will not claim the call again if its caller has gone.
    const hangup = entries.find((entry) => entry.type === 'hangup');
    if (hangup && this.mismatches.length > 0 && !this.over) this.order(hangup, now);
    this.declineJobs(now);
  }

  private accept(reported: Reported, now: number): undefined {
    const { seq } = reported;
    const entry = withResult(reported, this.link.offers);
    if (seq > this.state.seq + 1) return this.diverge(`Input ${seq} came after input ${this.state.seq}.`, now);
    if (!entry) return this.diverge(`Input ${seq} is a result that the gateway was not offered.`, now);
    const { state, events } = step(this.plan, this.state, entry);
    // Once the call is ending for a mismatch, another changes nothing, and must not keep the caller from the goodbye.
    const parts = this.mismatches.length > 0 ? [] : differingParts(entry.reached, digestOf(state));
    if (parts.length > 0) {
      const why = `At input ${seq} the gateway and the workflow disagreed about the call's ${parts.join(' and ')}.`;
      // A call that has not begun would begin, and not end, when its line came back.
      if (this.state.phase === 'new') this.order(entry, now);
      return this.diverge(why, now);
    }
    this.commit(entry, state, events);
    if (this.over) this.takeOver(entry.at);
  }

  /** Ends the call from the last state that both halves had. The fenced gateway claims it back, and so says the goodbye. */
  private diverge(message: string, now: number): undefined {
    this.mismatches.push(message);
    this.order({ type: 'fault', message }, now);
    this.displace('The gateway had gone another way.', now);
  }

  private declineJobs(now: number): void {
    if (this.mismatches.length === 0) return;
    const result = { status: 'not_started', message: 'The call was being ended for a fault.' } as const;
    for (const { id } of this.takeJobs()) this.offer({ type: 'result', job: id, result }, now);
  }

  claim({ id, connectedAt }: Claim, now: number): ClaimReply {
    const { link } = this;
    if (this.over) return { granted: false };
    if (id !== link.claimId || !link.attached) {
      if (link.attached && connectedAt < link.connectedAt) return { granted: false };
      // What the last gateway was offered and never reported must not be lost with it.
      if (link.offers.length > 0) this.displace('Another line took the call over.', now);
      if (this.over) return { granted: false };
      Object.assign(link, { epoch: link.epoch + 1, attached: true, claimId: id, connectedAt });
    }
    link.watchdog = heardFrom(now, this.options.watchdogMs);
    return { granted: true, epoch: link.epoch, start: this.start, state: this.state };
  }

  /** Undefined while there is nothing to say. */
  answer({ epoch, seen }: Poll): PollReply | undefined {
    const { attached, connectedAt } = this.link;
    if (this.over) return { status: 'over' };
    if (epoch !== this.holder) return { status: 'fenced', connectedAt: attached ? connectedAt : null };
    const offers = this.link.offers.filter(({ id }) => id > seen);
    return offers.length > 0 ? { status: 'offers', offers } : undefined;
  }

  /** Hands something to the gateway to be numbered, or applies it here if no gateway is attached. */
  offer(body: Offered | Extract<InputBody, { type: 'attach' }>, now: number): void {
    const { link } = this;
    if (!link.attached) {
      this.order(body, now, body.type === 'attach' ? undefined : ++link.lastOfferId);
      this.declineJobs(now);
    } else if (body.type !== 'attach') link.offers.push({ id: ++link.lastOfferId, body });
  }

  /** Offers a command. `applied` is called when it gets its number, with the reason if it then did nothing. */
  command(command: Command, now: number, applied: (refusal: CommandRefusal | undefined) => void): void {
    this.awaited.set(this.link.lastOfferId + 1, (state) => applied(refusalOf(this.plan, state, command)));
    // Nobody is there yet to hear a goodbye.
    if (command.action === 'end' && this.state.phase === 'new')
      this.offer({ type: 'hangup', by: 'operator', outcome: 'ended_by_operator' }, now);
    else this.offer({ type: 'command', command }, now);
  }

  /** When a gateway has been silent too long, this takes the call and asks for a new stream. Later it gives the call up. */
  watch(now: number): 'fine' | 'restart_stream' | 'hang_up' {
    const { link } = this;
    const { at, next } = link.watchdog;
    if (now < at || this.over) return 'fine';
    link.watchdog = stepped(link.watchdog, now, this.options.watchdogMs);
    if (next === 'wait') return 'fine';
    if (link.attached) this.displace('The gateway fell silent.', now);
    if (this.over) return 'fine';
    if (next === 'restart_stream' && this.state.outcome === null) return next;
    this.order({ type: 'hangup', by: 'watchdog', outcome: 'lost' }, now);
    return 'hang_up';
  }

  /** Takes the call from its gateway, which may have run ahead on inputs that will now never arrive. */
  displace(reason: string, now: number): void {
    this.order({ type: 'notice', about: 'gap', reason }, now);
    this.takeOver(now);
    this.declineJobs(now);
  }

  private takeOver(now: number): void {
    this.link.attached = false;
    for (const { id, body } of this.link.offers.splice(0)) this.order(body, now, id);
  }

  private order(body: InputBody, at: number, offer?: number): void {
    const input = { ...body, seq: this.state.seq + 1, at };
    const { state, events } = step(this.plan, this.state, input);
    const entry = { ...input, reached: digestOf(state), ...(offer !== undefined && { offer }) };
    this.commit(entry, state, events);
    this.ordered.push(entry);
  }

  private commit(entry: JournalEntry, state: CallState, events: StepEvent[]): void {
    const { offer = 0 } = entry;
    this.awaited.get(offer)?.(this.state);
    this.awaited.delete(offer);
    this.link.offers = this.link.offers.filter(({ id }) => id !== offer);
    this.unstarted.push(...state.jobs.filter((job) => !this.state.jobs.includes(job)));
    this.journal.push(entry);
    this.state = state;
    this.options.onEvents?.(events);
  }
}
