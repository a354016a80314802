import {
  ApplicationFailure,
  WorkflowExecutionAlreadyStartedError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import type { SignalDefinition } from '@temporalio/common';
import { buildOf, type Deployment } from '../adapters/temporal/builds.js';
import { isMissing } from '../adapters/temporal/workflows.js';
import type { CarrierEvent } from '../engine/protocol/carrier-event.js';
import {
  type Batch,
  type Claim,
  type ClaimReply,
  type Poll,
  type PollReply,
  withoutResult,
} from '../engine/protocol/messages.js';
import {
  type CallArguments,
  callStartOptions,
  carrierSignal,
  claimUpdate,
  type FromGateway,
  inputsSignal,
  pollUpdate,
} from '../workflows/messages.js';
import { CALL_WORKFLOW, callWorkflowId } from '../workflows/names.js';

/** A frozen server answers nothing, so every request but the long poll has a deadline, after which it is sent again. */
const REQUEST_MS = 5000;
/** A carrier is waiting for its webhook's reply, and may send it again after two seconds. */
export const WEBHOOK_MS = 1500;

/** Resolves to `fallback` if the workflow has closed, or never began. */
export async function unlessGone<T, Fallback>(request: Promise<T>, fallback: Fallback): Promise<T | Fallback> {
  try {
    return await request;
  } catch (error) {
    if (isMissing(error) || error instanceof WorkflowExecutionAlreadyStartedError) return fallback;
    throw error;
  }
}

/** The server's own failure, for an Update that was open when its run was terminated or reset. */
export const closedDuringUpdate = (error: unknown): boolean =>
  error instanceof WorkflowUpdateFailedError &&
  error.cause instanceof ApplicationFailure &&
  error.cause.type === 'AcceptedUpdateCompletedWorkflow';

/** Start options that keep a call on this gateway's build from start to end. */
export const pinnedTo = ({ queues, version }: Deployment) => ({
  taskQueue: queues.live,
  versioningOverride: { pinnedTo: version },
});

/** All that a gateway says to `call` workflows. A rejection means that Temporal could not be reached. */
export class CallWorkflows {
  constructor(private readonly deployment: Deployment) {}

  private handle(callId: string) {
    return this.deployment.client.workflow.getHandle(callWorkflowId(callId));
  }

  private within<T>(ms: number, request: () => Promise<T>): Promise<T> {
    return this.deployment.client.withDeadline(Date.now() + ms, request);
  }

  /** Needs no worker. */
  private describe(callId: string, withinMs: number) {
    return this.within(withinMs, () => unlessGone(this.handle(callId).describe(), undefined));
  }

  async status(callId: string, withinMs: number): Promise<'running' | 'closed' | 'none'> {
    const found = await this.describe(callId, withinMs);
    return !found ? 'none' : found.status.name === 'RUNNING' ? 'running' : 'closed';
  }

  /** Whether the workflow closed without ending its call, and so will hang nobody up. */
  async wasStopped(callId: string): Promise<boolean> {
    const found = await this.describe(callId, WEBHOOK_MS);
    return found !== undefined && !['RUNNING', 'COMPLETED', 'CONTINUED_AS_NEW'].includes(found.status.name);
  }

  /** The build that a running call is pinned to, if that is not this gateway's. */
  async otherBuild(callId: string): Promise<string | undefined> {
    const found = await this.describe(callId, REQUEST_MS);
    const build = found?.status.name === 'RUNNING' ? buildOf(found, this.deployment.queues) : undefined;
    return build === this.deployment.version.buildId ? undefined : build;
  }

  /** With `begin`, it starts the workflow too. False if the workflow has closed. */
  signal(callId: string, batch: Batch & FromGateway, begin?: CallArguments): Promise<boolean> {
    const reported = { ...batch, entries: batch.entries.map(withoutResult) };
    return this.within(REQUEST_MS, () => this.send(callId, inputsSignal, reported, begin));
  }

  poll(callId: string, poll: Poll & FromGateway, signal: AbortSignal): Promise<PollReply> {
    const reply = this.deployment.client.withAbortSignal(signal, () =>
      this.handle(callId).executeUpdate(pollUpdate, { args: [poll] }),
    );
    // Temporal did answer. Asking again finds out whether another run has the call.
    return unlessGone(reply, { status: 'over' } as const).catch((error: unknown) =>
      closedDuringUpdate(error) ? this.poll(callId, poll, signal) : Promise.reject(error),
    );
  }

  claim(callId: string, claim: Claim): Promise<ClaimReply> {
    const send = () => this.handle(callId).executeUpdate(claimUpdate, { args: [claim], updateId: claim.id });
    return unlessGone(this.within(REQUEST_MS, send), { granted: false } as const);
  }

  /** With `begin`, the workflow is started if need be. False if no workflow took the event. */
  tellOfCarrier(callId: string, event: CarrierEvent, begin?: CallArguments): Promise<boolean> {
    return this.within(WEBHOOK_MS, () => this.send(callId, carrierSignal, event, begin));
  }

  private async send<T>(callId: string, signal: SignalDefinition<[T]>, message: T, begin?: CallArguments) {
    const start = begin && { ...callStartOptions(begin), ...pinnedTo(this.deployment), signalArgs: [message] };
    const sent = start
      ? this.deployment.client.workflow.signalWithStart(CALL_WORKFLOW, { ...start, signal: signal.name })
      : this.handle(callId).signal(signal, message);
    return (await unlessGone<unknown, false>(sent, false)) !== false;
  }
}
