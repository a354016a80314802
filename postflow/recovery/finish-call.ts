import type { Client } from '@temporalio/client';
import { CarrierError } from '../../adapters/carriers/carrier.js';
import { actionStore } from '../../adapters/database/actions.js';
import { browserPhoneStore } from '../../adapters/database/browser-phone.js';
import { callStore } from '../../adapters/database/calls.js';
import { eventsOf, readRun } from '../../adapters/temporal/call-runs.js';
import type { HistoryEvent } from '../../adapters/temporal/history/events.js';
import { type OriginalRun, originalRun } from '../../adapters/temporal/original-run.js';
import { problemEntry, problemOpening } from '../../engine/actions/entries.js';
import { MAX_CALL_MS, MAX_JOBS } from '../../engine/call/limits.js';
import { afterWorkflowId, archiveWorkflowId, callWorkflowId } from '../../workflows/names.js';
import { closeCall, TERMINATED } from './close-call.js';
import { legsOf } from './effects.js';
import type { RecoveryDependencies } from './starts.js';
import { startAfterCall, startInstead, startUnconfirmed } from './starts.js';

/** A call whose run has closed without finishing it. The same history always gives the same ending. */
export async function readStoppedCall(client: Client, { workflowId, runId, closeTime, fate }: OriginalRun) {
  const { record, history } = await readRun(client, workflowId, runId);
  const events = await eventsOf(client, history);
  const closedAt = closeTime?.getTime() ?? record.start.startedAt;
  return { ...closeCall({ record, events, closedAt, fate }), history, events, closedAt };
}

/** A gateway that holds the call has hung up already, but there may be none. A transferred call is left to go on. */
async function clearLine({ telephony }: RecoveryDependencies, events: HistoryEvent[]): Promise<void> {
  const { own, bridgedBy, strays, transport } = legsOf(events);
  const carrier = telephony?.named(transport).carrier;
  const requests = strays.map((leg) => carrier?.hangUp(leg));
  if (own !== undefined) requests.push(bridgedBy ? carrier?.stopStream(own) : carrier?.hangUp(own));
  await Promise.all(requests).catch((error: unknown) => {
    if (!(error instanceof CarrierError) || error.kind === 'unknown') throw error;
  });
}

/** With no history there is nothing to archive or work out. What the database knows of the call is still honoured. */
async function finishWithoutHistory(deps: RecoveryDependencies, callId: string): Promise<void> {
  const calls = callStore(deps.database);
  const row = await calls.get(callId);
  if (!row || row.outcome !== null) return;
  const now = Date.now();
  const waiting = await actionStore(deps.database).find({ callId, view: 'waiting' }, now, { limit: MAX_JOBS });
  const about = { callId, flow: row.flow, caller: row.direction === 'inbound' ? row.from : row.to };
  const opening = problemOpening('Check a call whose history is lost', { ...about, promisedBy: 'after_call' });
  const message = 'Temporal no longer has its workflow, so it has no archive, and its after_call may not have run.';
  await startAfterCall(deps, `${afterWorkflowId(callId)}-lost`, {
    held: waiting.filter(({ parent_id }) => parent_id === null).map(({ id }) => id),
    actions: [],
    entries: [problemEntry(`${callId}-lost`, opening, message, now)],
  });
  await calls.save({ ...row, outcome: TERMINATED, ended_at: row.started_at });
  deps.logger.warn({ call: callId }, 'Temporal no longer has the workflow of a call that was listed as live');
}

/**
 * Does for a call what its workflow would have done at its end, if that was terminated, timed out, reset or lost.
 * It does nothing to any other call, and any number of processes may run it any number of times.
 */
export async function finishCall(deps: RecoveryDependencies, callId: string): Promise<void> {
  const workflowId = callWorkflowId(callId);
  const run = await originalRun(deps.client, workflowId);
  if (!run) return finishWithoutHistory(deps, callId);
  if (run.status === 'RUNNING' || run.status === 'COMPLETED') return;
  const { work, events, closedAt } = await readStoppedCall(deps.client, run);

  async function beginWork(): Promise<void> {
    await startUnconfirmed(deps, events);
    await startAfterCall(deps, afterWorkflowId(callId), work);
    await startInstead(deps, {
      type: 'archive',
      workflowId: archiveWorkflowId(callId),
      argument: { callId, workflowId },
    });
    await browserPhoneStore(deps.database).stopRinging(callId);
  }
  // Side by side, so that a carrier that is away delays no action.
  await Promise.all([beginWork(), Date.now() < closedAt + MAX_CALL_MS && clearLine(deps, events)]);
  deps.logger.warn({ call: callId, fate: run.fate }, 'Finished a call whose workflow was stopped');
}
