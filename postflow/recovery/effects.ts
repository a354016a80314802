import type { EventOf, HistoryEvent } from '../../adapters/temporal/history/events.js';
import type { ActionRequest } from '../../engine/actions/messages.js';
import type { JobResult } from '../../engine/call/job.js';
import type { JsonObject } from '../../engine/json.js';
import type { CarrierEvent } from '../../engine/protocol/carrier-event.js';
import { type Attempt, failed, NO_SLOT, notStarted } from '../../engine/tools/attempts.js';
import type { ToolRequest } from '../../engine/tools/request.js';
import { ACTION_WORKFLOW, AFTER_CALL_WORKFLOW } from '../../workflows/names.js';

/** A tool that a workflow asked a worker to run, and what is known of how it went. */
export interface Sent {
  tool: string;
  args: JsonObject;
  result: JobResult;
}

const IN_FLIGHT: JobResult = {
  status: 'unknown',
  message: 'Its workflow was stopped while the request was in flight. The request may have taken effect.',
};

function resultOf({ name, result, fault }: EventOf<'activity_closed'>): JobResult {
  if (!fault)
    return name === 'runTool' ? (result as Attempt).result : { status: 'ok', value: { id: result as string } };
  if (fault.type === 'not_started' || fault.type === NO_SLOT) return notStarted(fault.message);
  return fault.type === 'refused' ? failed(fault.message, fault.type) : { status: 'unknown', message: fault.message };
}

/** By idempotency key. An attempt that may have taken effect is not undone by a later one that failed. */
export function toolsSent(events: HistoryEvent[]): Map<string, Sent> {
  const sent = new Map<string, Sent>();
  const inDoubt = new Map<string, JobResult>();
  for (const event of events) {
    if (event.kind !== 'activity_scheduled' && event.kind !== 'activity_closed') continue;
    if (event.name !== 'runTool' && event.name !== 'sendText') continue;
    const { key, name, args, to, text } = event.argument as ToolRequest & { to: string; text: string };
    const latest = event.kind === 'activity_closed' ? resultOf(event) : IN_FLIGHT;
    if (event.kind === 'activity_closed' && latest.status === 'unknown') inDoubt.set(key, latest);
    const result = latest.status === 'ok' ? latest : (inDoubt.get(key) ?? latest);
    const request = event.name === 'runTool' ? { tool: name, args } : { tool: 'sms', args: { to, text } };
    sent.set(key, { ...request, result });
  }
  return sent;
}

export const childrenOf = (events: HistoryEvent[], type: string): EventOf<'child_requested'>[] =>
  events.filter((event) => event.kind === 'child_requested').filter((child) => child.type === type);

export const actionsDeferred = (events: HistoryEvent[]): ActionRequest[] =>
  childrenOf(events, ACTION_WORKFLOW).map(({ argument }) => argument as ActionRequest);

/** Actions and after-call work that the workflow asked for, and was stopped before it saw begin. */
export function childrenUnconfirmed(events: HistoryEvent[]): EventOf<'child_requested'>[] {
  const started = new Set(events.flatMap((event) => (event.kind === 'child_started' ? [event.workflowId] : [])));
  const asked = [ACTION_WORKFLOW, AFTER_CALL_WORKFLOW].flatMap((type) => childrenOf(events, type));
  return asked.filter(({ workflowId }) => !started.has(workflowId));
}

/** The call as the carrier has it. */
export function legsOf(events: HistoryEvent[]) {
  const OWN = '';
  const legs = new Map<string, string>();
  const ended = new Set<string>();
  const name = (job: string, leg: unknown) => typeof leg === 'string' && !legs.has(job) && legs.set(job, leg);
  let transfer: { job: string; warm: boolean } | undefined;
  let bridgedBy: string | undefined;
  let transport: string | undefined;
  for (const event of events) {
    if (event.kind === 'start') {
      const { leg, start } = event.argument as { leg?: string; start: { call: { transport: string } } };
      name(OWN, leg);
      transport ??= leg && start.call.transport;
    } else if (event.kind === 'signal' && event.name === 'carrier') {
      const { type, leg, job = OWN, carrier } = event.value as CarrierEvent;
      transport ??= carrier;
      name(job, leg);
      if (type === 'ended') ended.add(job);
      if (type === 'answered' && job === transfer?.job && !transfer.warm) bridgedBy = job;
    } else if (event.kind === 'activity_scheduled') {
      if (event.name === 'ringSecondLeg') transfer = event.argument as typeof transfer;
      if (event.name === 'hangUpLeg' && !bridgedBy) transfer = undefined;
    } else if (event.kind === 'activity_closed' && !event.fault) {
      if (event.name === 'ringOut') {
        const { via, leg } = event.result as { via: string; leg?: string };
        name(OWN, leg);
        transport = via;
      }
      if (event.name === 'ringSecondLeg') name((event.argument as { job: string }).job, event.result);
      if (event.name === 'bridgeLegs') bridgedBy = transfer?.job;
    }
  }
  const open = [...legs].filter(([job]) => !ended.has(job));
  return {
    /** The carrier's handle on the caller, while the caller may still be there. */
    own: open.find(([job]) => job === OWN)?.[1],
    /** The job of the transfer that joined the caller to someone else. */
    bridgedBy,
    /** The carrier that has them. */
    transport,
    /** Legs of transfers that were never joined, and have not ended. */
    strays: open.filter(([job]) => job !== OWN && job !== bridgedBy).map(([, leg]) => leg),
  };
}
