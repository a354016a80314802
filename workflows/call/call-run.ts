import { CancellationScope, log, upsertMemo, workflowInfo } from '@temporalio/workflow';
import type { AfterCall } from '../../engine/actions/afterwards.js';
import { openingFor, problemEntry } from '../../engine/actions/entries.js';
import type { Offered } from '../../engine/call/input.js';
import type { Job, JobResult } from '../../engine/call/job.js';
import { OVERDUE_RUN, RUN_LIMIT } from '../../engine/call/limits.js';
import type { CallState } from '../../engine/call/state.js';
import { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import { isBuiltIn } from '../../engine/tools/built-ins.js';
import { startAbandoned } from '../actions/children.js';
import type { CallArguments } from '../messages.js';
import { AFTER_CALL_WORKFLOW } from '../names.js';
import { showDetails } from './visibility.js';

/** Puts the call in the staff queue at once, by a workflow that outlives the call's own. */
function reportMismatch({ start, state }: WorkflowHalf, mismatch: string): Promise<void> {
  const id = `${start.call.id}-mismatch`;
  const opening = openingFor(start, state.slots, {
    kind: 'problem',
    title: 'A call was cut short by a fault in Riff',
    promisedBy: state.visit.state,
  });
  const message = `${mismatch} No further work was started, so what the caller last asked for was not done.`;
  const work: AfterCall = { held: [], actions: [], entries: [problemEntry(id, opening, message, Date.now())] };
  return startAbandoned(AFTER_CALL_WORKFLOW, `after-${id}`, 'Tell staff of a mismatch', work);
}

/** By then a worker has taken the job. One that is moved sooner might never run, and yet be in doubt. */
const TAKEN_MS = 1000;

const canMove = (job: Job): boolean => job.kind === 'verdict' || (job.kind === 'tool' && !isBuiltIn(job.tool));

/** The workflow's half of the protocol. Every change goes through `change`, which carries out what follows from it. */
export class CallRun {
  readonly half: WorkflowHalf;
  /** When a line last connected. Undefined until one has. */
  connectedAt: number | undefined;
  /** Each job that has no result yet, with when this run began it. */
  readonly running = new Map<Job, number>();
  private inFlight = 0;

  constructor(
    readonly args: CallArguments,
    private readonly runJob: (job: Job, moved: boolean) => Promise<JobResult>,
  ) {
    const { start, attached, watchdogMs, continued } = args;
    this.half = new WorkflowHalf(start, { attached, watchdogMs, from: continued?.half });
    this.connectedAt = continued?.connectedAt;
  }

  get state(): CallState {
    return this.half.state;
  }

  get over(): boolean {
    return this.state.phase === 'over';
  }

  /** Nothing is awaited that only this run could hear the end of. */
  get settled(): boolean {
    return this.inFlight === 0;
  }

  /** This run has grown long, and the call can go on in a new one now. */
  get shouldContinue(): boolean {
    const { historyLength, historySize } = workflowInfo();
    const length = Math.max(
      historyLength / (this.args.eventsPerRun ?? RUN_LIMIT.events),
      historySize / RUN_LIMIT.bytes,
    );
    const movable = [...this.running].filter(([job, since]) => canMove(job) && Date.now() - since >= TAKEN_MS);
    const isDue = this.settled ? length > 1 : length > OVERDUE_RUN && movable.length === this.inFlight;
    return isDue && this.state.phase === 'live' && this.state.outcome === null;
  }

  /** Keeps this run open, and the work safe from a cancellation, until the work is done. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.inFlight++;
    try {
      return await CancellationScope.nonCancellable(work);
    } finally {
      this.inFlight--;
    }
  }

  change<T>(apply: (half: WorkflowHalf) => T): T {
    const { half } = this;
    const agreed = half.mismatches.length === 0;
    const result = apply(half);
    // No signal holds these, and the journal must be readable from the history with no workflow code run.
    const numbered = half.takeOrdered();
    for (const ordered of numbered) upsertMemo({ ordered });
    // The history keeps each. The memo itself is copied into every listing of workflows, where no caller's data belongs.
    if (numbered.length > 0) upsertMemo({ ordered: null });
    const [mismatch] = half.mismatches;
    if (agreed && mismatch) {
      log.error('The gateway and the workflow disagreed, so the call is being ended. This is a bug in Riff.');
      void this.during(() => reportMismatch(half, mismatch));
    }
    for (const job of half.takeJobs()) this.start(job);
    showDetails(half);
    return result;
  }

  /** A job is `moved` if the run before this one began it. */
  start(job: Job, moved = false): void {
    this.running.set(job, Date.now());
    void this.during(async () => {
      const result = await this.runJob(job, moved);
      this.running.delete(job);
      this.offer({ type: 'result', job: job.id, result });
    });
  }

  offer(body: Offered): void {
    this.change((half) => half.offer(body, Date.now()));
  }

  warn(code: string, message: string): void {
    this.offer({ type: 'notice', about: 'warning', code, message });
  }

  lineConnected(at: number): void {
    this.connectedAt = Math.max(at, this.connectedAt ?? at);
  }
}
