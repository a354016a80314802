import { defineSearchAttributeKey } from '@temporalio/common';
import { defineQuery, defineSignal, defineUpdate } from '@temporalio/workflow';
import type { Job } from '../engine/call/job.js';
import type { CallStart } from '../engine/call/state.js';
import type { Command } from '../engine/machine/commands.js';
import type { CarrierEvent, EndCause } from '../engine/protocol/carrier-event.js';
import {
  type Batch,
  type CallRecord,
  type Claim,
  type ClaimReply,
  JOURNAL_FORMAT,
  type Poll,
  type PollReply,
  type Reported,
} from '../engine/protocol/messages.js';
import type { Checkpoint } from '../engine/protocol/workflow-half.js';
import { callWorkflowId } from './names.js';

/** The one argument of a `call` workflow. It is in every history, so fields may only be added, and only as optional. */
export interface CallArguments {
  start: CallStart;
  /** The carrier's handle on an inbound phone call. */
  leg?: string;
  /** True if a gateway's first batch comes with the start. */
  attached?: boolean;
  /** How long an outbound call rings. */
  ringForMs?: number;
  /** How long a gateway may be silent, which must be longer than its heartbeat. */
  watchdogMs?: number;
  /** The length of history at which the call continues as new. */
  eventsPerRun?: number;
  /** What the run before this one left. */
  continued?: { half: Checkpoint; phone: PhoneCheckpoint; held: string[]; running: Job[]; connectedAt?: number };
}

/**
 * Names the run of the flow that a gateway speaks for. Two gateways can each begin one call while Temporal is away:
 * the one whose start was recorded holds it, and the other must claim it.
 */
export interface FromGateway {
  startedAt: number;
}

/** What is known of one leg. Events come in any order, so each only adds to it. */
export interface Leg {
  id?: string;
  carrier?: string;
  answered?: boolean;
  announced?: boolean;
  digits?: string;
  /** It was to be hung up before the carrier had named it. */
  unwanted?: boolean;
  ended?: EndCause;
}

export interface PhoneCheckpoint {
  own: Leg;
  /** Set once a transfer has joined the caller to someone else. */
  bridged: boolean;
  /** By job. */
  secondLegs: Record<string, Leg>;
  seen: string[];
  restarts: number;
}

/** Where a call is once a command has taken effect. A refusal is a failure whose type is its code. */
export interface CommandReply {
  state: string;
  outcome: string | null;
}

export const inputsSignal = defineSignal<[Batch<Reported> & FromGateway]>('inputs');
export const carrierSignal = defineSignal<[CarrierEvent]>('carrier');
export const commandSignal = defineSignal<[Command]>('command');
export const commandUpdate = defineUpdate<CommandReply, [Command]>('command');
/** Whoever is rung in the browser phone turns the call down. */
export const declineSignal = defineSignal('decline');
export const claimUpdate = defineUpdate<ClaimReply, [Claim]>('claim');
export const pollUpdate = defineUpdate<PollReply, [Poll & FromGateway]>('poll');
/** The inputs past number `from`, as many as fit one page. */
export const recordQuery = defineQuery<CallRecord, [page?: { from?: number; limit?: number }]>('record');

export const SEARCH_ATTRIBUTES = {
  flow: defineSearchAttributeKey('RiffFlow', 'KEYWORD'),
  version: defineSearchAttributeKey('RiffVersion', 'KEYWORD'),
  state: defineSearchAttributeKey('RiffState', 'KEYWORD'),
  outcome: defineSearchAttributeKey('RiffOutcome', 'KEYWORD'),
};

/**
 * A worker must replay a call from cold within this, or it starts again and never takes the call over. It is also how long
 * a call stalls if its worker is killed in the middle of one of its tasks, so it stays well inside a Do's default deadline.
 */
const TASK_TIMEOUT_MS = 5000;

/** What every start of a `call` workflow sets, from a client or as a child. None of it may hold a phone number. */
export function callStartOptions(args: CallArguments) {
  const { plan, flow, call } = args.start;
  const name = (flow === undefined ? undefined : plan.flows[flow]?.name) ?? plan.name;
  return {
    workflowId: callWorkflowId(call.id),
    args: [args] satisfies [CallArguments],
    workflowIdReusePolicy: 'REJECT_DUPLICATE' as const,
    workflowTaskTimeout: TASK_TIMEOUT_MS,
    memo: { journal_format: JOURNAL_FORMAT },
    staticSummary: `${call.direction} call, ${name}`.slice(0, 120),
    typedSearchAttributes: [
      { key: SEARCH_ATTRIBUTES.flow, value: name },
      { key: SEARCH_ATTRIBUTES.version, value: plan.version },
    ],
  };
}
