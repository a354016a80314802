import type { GatewayHalf } from '../engine/protocol/gateway-half.js';
import type { Effect } from './messages.js';
import { earliest } from './output.js';

/** Retries start quickly, as a caller may be waiting for a job, and slow to what a recovering server can take. */
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2_000;

class Backoff {
  until = -Infinity;
  private delayMs = FIRST_RETRY_MS;

  failed(now: number): void {
    this.until = now + this.delayMs;
    this.delayMs = Math.min(LAST_RETRY_MS, this.delayMs * 2);
  }

  succeeded(): void {
    this.until = -Infinity;
    this.delayMs = FIRST_RETRY_MS;
  }
}

/** Keeps one signal and one poll going to the workflow. */
export class WorkflowLink {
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

  signalDelivered(): void {
    this.half.batchDelivered();
    this.signals.succeeded();
    this.workflowExists = true;
  }

  signalFailed(now: number): void {
    this.half.batchFailed();
    this.signals.failed(now);
  }

  pollEnded(replied: boolean, now: number): void {
    this.polling = false;
    if (replied) this.polls.succeeded();
    else this.polls.failed(now);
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
