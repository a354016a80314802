import { log, upsertMemo } from '@temporalio/workflow';
import type { CallState } from '../../engine/call-state.js';
import type { Offered } from '../../engine/input.js';
import type { Job } from '../../engine/job.js';
import { WorkflowHalf } from '../../engine/protocol/workflow-half.js';
import type { CallArguments } from '../messages.js';
import { showDetails } from './visibility.js';

/** The workflow's half of the protocol. Every change goes through `change`, which carries out what follows from it. */
export class Ledger {
  readonly half: WorkflowHalf;
  /** When a line last connected. Undefined until one has. */
  connectedAt: number | undefined;
  private mismatchesFlagged = 0;

  constructor(
    readonly args: CallArguments,
    private readonly startJob: (job: Job) => void,
  ) {
    this.half = new WorkflowHalf(args.start, { attached: args.attached ?? false });
  }

  get state(): CallState {
    return this.half.state;
  }

  get over(): boolean {
    return this.state.phase === 'over';
  }

  change<T>(apply: (half: WorkflowHalf) => T): T {
    const result = apply(this.half);
    // No signal holds these, and the journal must be readable from the history with no workflow code run.
    for (const ordered of this.half.takeOrdered()) upsertMemo({ ordered });
    this.flagMismatches();
    for (const job of this.half.takeJobs()) this.startJob(job);
    showDetails(this.half);
    return result;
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

  private flagMismatches(): void {
    const found = this.half.mismatches.slice(this.mismatchesFlagged);
    this.mismatchesFlagged += found.length;
    for (const mismatch of found) {
      log.error('The gateway and the workflow reached different stages. This is a bug in Riff.', { mismatch });
    }
  }
}
