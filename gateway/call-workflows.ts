import {
  ApplicationFailure,
  type Client,
  WorkflowExecutionAlreadyStartedError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import type { SignalDefinition } from '@temporalio/common';
import { buildOf, type Deployment } from '../adapters/temporal/builds.js';
import { describeRun, isMissing, unlessMissing, within } from '../adapters/temporal/workflows.js';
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

/** Every request but the long poll has a deadline, after which it is sent again. */
const REQUEST_MS = 5000;
/** A carrier is waiting for its webhook's reply, and may send it again after two seconds. */
export const WEBHOOK_MS = 1500;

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
  private readonly client: Client;

  constructor(private readonly deployment: Deployment) {
    this.client = deployment.client;
  }

  private handle(callId: string) {
    return this.client.workflow.getHandle(callWorkflowId(callId));
  }

  /** Needs no worker. */
  private describe(callId: string, withinMs: number) {
    return within(this.client, withinMs, () => describeRun(this.client, callWorkflowId(callId)));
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
    return within(this.client, REQUEST_MS, () => this.send(callId, inputsSignal, reported, begin));
  }

  async poll(callId: string, poll: Poll & FromGateway, signal: AbortSignal): Promise<PollReply> {
    const send = () => this.handle(callId).executeUpdate(pollUpdate, { args: [poll] });
    try {
      return (await unlessMissing(this.client.withAbortSignal(signal, send))) ?? { status: 'over' };
    } catch (error) {
      // Temporal did answer. Asking again finds out whether another run has the call.
      if (closedDuringUpdate(error)) return this.poll(callId, poll, signal);
      throw error;
    }
  }

  async claim(callId: string, claim: Claim): Promise<ClaimReply> {
    const send = () => this.handle(callId).executeUpdate(claimUpdate, { args: [claim], updateId: claim.id });
    return (await unlessMissing(within(this.client, REQUEST_MS, send))) ?? { granted: false };
  }

  /** With `begin`, the workflow is started if need be. False if no workflow took the event. */
  tellOfCarrier(callId: string, event: CarrierEvent, begin?: CallArguments): Promise<boolean> {
    return within(this.client, WEBHOOK_MS, () => this.send(callId, carrierSignal, event, begin));
  }

  private async send<T>(callId: string, signal: SignalDefinition<[T]>, message: T, begin?: CallArguments) {
    const start = begin && { ...callStartOptions(begin), ...pinnedTo(this.deployment), signalArgs: [message] };
    const sent = start
      ? this.client.workflow.signalWithStart(CALL_WORKFLOW, { ...start, signal: signal.name })
      : this.handle(callId).signal(signal, message);
    const isGone = (error: unknown) => isMissing(error) || error instanceof WorkflowExecutionAlreadyStartedError;
    return sent.then(
      () => true,
      (error: unknown) => (isGone(error) ? false : Promise.reject(error)),
    );
  }
}
