import { idempotencyKey, type JobResult } from '../call/job.js';
import type { CallStart, SettledJob } from '../call/state.js';
import type { JsonObject } from '../json.js';
import { maskValues } from '../sealed.js';
import { isTransferTool } from '../tools/built-ins.js';
import {
  type ActionError,
  type ActionOpening,
  type ActionRequest,
  type ActionUpdate,
  actionName,
  type WebhookEvent,
} from './messages.js';
import { callerOf } from './starts.js';

export type Finished = Pick<SettledJob, 'job' | 'result' | 'late'>;

export const errorOf = (result: JobResult): ActionError | null =>
  result.status === 'ok' ? null : { kind: result.status, message: result.message, code: result.code ?? null };

const BLANK_OPENING = { caller: null, parentId: null, args: {}, slots: {}, details: null, choices: [] };

/** What every entry says of the call that it came from. */
export function openingFor(
  start: CallStart,
  slots: JsonObject,
  entry: Pick<ActionOpening, 'kind' | 'title' | 'promisedBy'> & Partial<ActionOpening>,
): ActionOpening {
  const origin = { callId: start.call.id, flow: start.plan.name, caller: callerOf(start, slots), slots };
  return { ...BLANK_OPENING, ...origin, ...entry };
}

/** For a problem with a call whose start is not at hand. */
export function problemOpening(
  title: string,
  known: Pick<ActionOpening, 'callId' | 'flow' | 'promisedBy'> & Partial<ActionOpening>,
): ActionOpening {
  return { kind: 'problem', title, ...BLANK_OPENING, ...known };
}

/** An action's first record. Its call and its own workflow both write it, so the queue shows it whichever comes first. */
export function queuedUpdate(request: ActionRequest, workflowId: string, at: number): Required<ActionUpdate> {
  const { id, run, action, origin, heldUntil, parentId = null } = request;
  const { args, promisedBy, slots, deadlineMs } = action;
  return {
    id,
    key: `${run}.1`,
    event: { at, type: 'queued', message: heldUntil ? 'Promised. It begins when the call ends.' : 'Queued.' },
    opening: openingFor(origin, slots, { kind: 'action', title: actionName(request), promisedBy, args, parentId }),
    change: { status: 'waiting', deadlineAt: (heldUntil ?? at) + deadlineMs, workflowId },
  };
}

export interface ActionEnding {
  result: JobResult;
  /** What staff may start again. Absent when no step can safely be repeated. */
  retry?: ActionRequest;
}

/** What an action's result does to its entry. */
export function closingChange(result: JobResult, retry?: ActionRequest) {
  const closed = { error: errorOf(result), nextAt: null };
  if (result.status === 'ok') return { ...closed, status: 'done', result: result.value, request: null } as const;
  return { ...closed, status: 'failed', result: null, request: retry ?? null } as const;
}

export function endedEvent(
  request: ActionRequest,
  status: 'done' | 'failed' | 'cancelled',
  result: JobResult,
  at: number,
): WebhookEvent {
  const { id, run, origin } = request;
  const error = errorOf(result);
  const about = { action_id: id, call_id: origin.call.id, flow: origin.plan.name, title: actionName(request) };
  const data = { ...about, status, result: result.status === 'ok' ? result.value : null, error: error && { ...error } };
  return { id: `${id}-${status}${run}`, type: `action.${status}`, at, data: maskValues(data) };
}

/** Something that went wrong with no work to retry. */
export function problemEntry(id: string, opening: ActionOpening, message: string, at: number): ActionUpdate {
  const change = { status: 'needs_staff', error: { kind: 'failed', message, code: null } } as const;
  return { id, key: 'reported', event: { at, type: 'reported', message }, opening, change };
}

function describeResult(tool: string, { status }: JobResult): string {
  if (status === 'unknown') return `${tool} may or may not have happened`;
  return `${tool} ${status === 'ok' ? 'succeeded' : 'did not succeed'} after the call had moved on`;
}

/** Entries for the results that the caller was never told, or that nobody knows. */
export function resultEntries(
  start: CallStart,
  slots: JsonObject,
  settled: Finished[],
  parentId: string | null,
  at: number,
): ActionUpdate[] {
  return settled.flatMap(({ job, result, late }): ActionUpdate[] => {
    // A queued action has an entry of its own, and a caller who gives up on a ringing transfer leaves nothing to do.
    if (job.kind === 'verdict' || (job.kind === 'defer' && result.status === 'ok')) return [];
    const name = job.kind === 'tool' ? job.tool : 'Queueing an action';
    if (result.status !== 'unknown' && (!late || isTransferTool(name))) return [];
    const title = describeResult(name, result);
    const args = job.kind === 'tool' ? job.args : job.action.args;
    const key = idempotencyKey(start.call.id, job);
    const details = { late, idempotency_key: key };
    return [
      {
        id: `${key}-result`,
        key: 'reported',
        event: { at, type: 'reported', message: `${title}.` },
        opening: openingFor(start, slots, { kind: 'result', title, promisedBy: job.visit, args, details, parentId }),
        change: { status: 'needs_staff', result: result.status === 'ok' ? result.value : null, error: errorOf(result) },
      },
    ];
  });
}
