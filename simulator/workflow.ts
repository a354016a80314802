import type { Offered } from '../engine/call/input.js';
import type { Job, JobResult } from '../engine/call/job.js';
import type { CallStart } from '../engine/call/state.js';
import type { StepEvent, TraceEvent } from '../engine/call/trace.js';
import { isTransfer } from '../engine/machine/jobs.js';
import {
  type Batch,
  type Claim,
  type ClaimReply,
  type Poll,
  type PollReply,
  withoutResult,
} from '../engine/protocol/messages.js';
import { WorkflowHalf } from '../engine/protocol/workflow-half.js';
import { TOO_LATE } from '../engine/tools/attempts.js';
import { transferFailed } from '../engine/tools/effects.js';
import { traceOf } from '../engine/wording/sentences.js';
import type { VirtualClock } from './clock.js';
import type { FaultInjector } from './faults/injector.js';
import type { Awaitable, Timed } from './types.js';

/** How long a client takes to learn that a request failed. */
const FAILURE_MS = 1_000;

export interface WorkflowDependencies {
  clock: VirtualClock;
  inject: FaultInjector;
  runJob(job: Job, now: number): Awaitable<Timed<JobResult>>;
  onEvents?(events: TraceEvent[]): void;
  onWatchdog?(verdict: 'restart_stream' | 'hang_up'): void;
}

/** Stands in for Temporal around the real `WorkflowHalf`: its signals, polls, activities and watchdog. */
export class SimulatedWorkflow {
  readonly half: WorkflowHalf;
  /** False until the first signal has started it. */
  exists: boolean;
  /** Whether a claim or the watchdog has taken the call from a gateway. */
  tookOver = false;
  readonly events: TraceEvent[] = [];

  /** The job of the transfer whose other leg is ringing. */
  private ringing: string | undefined;
  private awayUntil = -Infinity;
  private polls: { poll: Poll; reply(reply: PollReply): void }[] = [];

  constructor(
    start: CallStart,
    private readonly deps: WorkflowDependencies,
  ) {
    this.exists = start.call.transport === 'none';
    this.half = new WorkflowHalf(start, { attached: !this.exists, onEvents: (events) => this.trace(events) });
    if (!this.exists) return;
    this.half.offer({ type: 'attach', transport: 'none' }, start.startedAt);
    this.changed();
  }

  goAway(forMs: number): void {
    this.awayUntil = this.deps.clock.now + forMs;
  }

  signal(batch: Batch, confirm: (delivered: boolean) => void): void {
    const { clock, inject } = this.deps;
    if (clock.now < this.awayUntil || inject('signal_lost')) {
      clock.after(FAILURE_MS, () => confirm(false));
      return;
    }
    clock.after(inject('signal_slow')?.ms ?? 0, () => {
      this.half.receive({ ...batch, entries: batch.entries.map(withoutResult) }, clock.now);
      this.changed();
      if (!this.exists) this.watch();
      this.exists = true;
      confirm(!inject('signal_unconfirmed'));
    });
  }

  poll(poll: Poll, answer: (reply: PollReply | undefined) => void): void {
    const { clock, inject } = this.deps;
    const reply = (body: PollReply) => {
      const lost = inject('poll_lost');
      clock.after(lost ? FAILURE_MS : 0, () => answer(lost ? undefined : body));
    };
    this.whenUp(() => {
      this.polls.push({ poll, reply });
      this.changed();
    });
  }

  /** Undefined if the call has no workflow. */
  claim(claim: Claim, answer: (reply: ClaimReply | undefined) => void): void {
    this.whenUp(() => {
      this.tookOver = true;
      const reply = this.exists ? this.half.claim(claim, this.deps.clock.now) : undefined;
      this.changed();
      answer(reply);
    });
  }

  offer(body: Offered): void {
    const { clock } = this.deps;
    // A carrier's webhook can come before the first signal has, and is tried again.
    if (!this.exists) return void clock.after(FAILURE_MS, () => this.offer(body));
    this.whenUp(() => {
      if (!this.half.finished) this.half.offer(body, clock.now);
      this.changed();
    });
  }

  private whenUp(work: () => void): void {
    const { clock } = this.deps;
    clock.at(this.awayUntil, () => (clock.now < this.awayUntil ? this.whenUp(work) : work()));
  }

  private watch(): void {
    this.deps.clock.at(this.half.watchAt, () =>
      this.whenUp(() => {
        if (this.half.state.phase === 'over') return;
        const verdict = this.half.watch(this.deps.clock.now);
        this.tookOver ||= this.half.holder === null;
        if (verdict !== 'fine') this.deps.onWatchdog?.(verdict);
        this.changed();
        this.watch();
      }),
    );
  }

  private trace(stepped: StepEvent[]): void {
    const events = traceOf(stepped, this.half.plan.language);
    this.events.push(...events);
    this.deps.onEvents?.(events);
  }

  private changed(): void {
    this.dropAbandonedTransfer();
    for (const job of this.half.takeJobs()) this.startJob(job);
    this.polls = this.polls.filter(({ poll, reply }) => {
      const answer = this.half.answer(poll);
      if (answer) reply(answer);
      return !answer;
    });
  }

  private dropAbandonedTransfer(): void {
    const job = this.ringing;
    if (job === undefined || job === this.half.state.visit.awaitedJob) return;
    this.ringing = undefined;
    this.offer({ type: 'result', job, result: transferFailed('abandoned') });
  }

  private startJob(job: Job): void {
    const { clock, inject, runJob } = this.deps;
    if (isTransfer(job)) this.ringing = job.id;
    const settle = ({ tookMs = 0, ...result }: Timed<JobResult>) =>
      clock.after(tookMs + (inject('job_slow')?.ms ?? 0), () => {
        if (isTransfer(job) && this.ringing !== job.id) return;
        if (isTransfer(job)) this.ringing = undefined;
        this.offer({ type: 'result', job: job.id, result });
      });
    if (clock.now >= job.deadlineAt) settle(TOO_LATE);
    else if (inject('job_fails')) settle({ status: 'failed', message: 'Simulated failure.' });
    else clock.with(runJob(job, clock.now), settle);
  }
}
