import { randomUUID } from 'node:crypto';
import type { Client } from '@temporalio/client';
import { actionStore } from '../../adapters/database/actions.js';
import { dialLines } from '../../adapters/database/dial-lines.js';
import { type HistoryEvent, readEvents } from '../../adapters/temporal/history/events.js';
import { type OriginalRun, originalRun, wasErased } from '../../adapters/temporal/original-run.js';
import { endedEvent, errorOf, queuedUpdate } from '../../engine/actions/entries.js';
import type { ActionChange, ActionRequest } from '../../engine/actions/messages.js';
import type { JobResult } from '../../engine/call/job.js';
import { notStarted } from '../../engine/tools/attempts.js';
import { actionWorkflowId, afterWorkflowId } from '../../workflows/names.js';
import type { RecoveryDependencies } from './dependencies.js';
import { actionsDeferred, childrenOf, toolsSent } from './effects.js';
import { startAfterCall, startUnconfirmed } from './starts.js';

/** The one argument of a run, and all that it did. */
export async function readWorkflow(client: Client, { workflowId, runId }: Pick<OriginalRun, 'workflowId' | 'runId'>) {
  const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
  const events = await readEvents(history, client.options.loadedDataConverter.payloadCodecs);
  return { argument: events.find((event) => event.kind === 'start')?.argument, events };
}

const activitiesOf = (events: HistoryEvent[], name: string) =>
  events.filter((event) => event.kind === 'activity_scheduled').filter((activity) => activity.name === name);

function endingOf(request: ActionRequest, events: HistoryEvent[], fate: string) {
  const sent = [...toolsSent(events).values()].map(({ result }) => result);
  const isFlow = 'flow' in request.action;
  const [first] = sent;
  if (!isFlow && first?.status === 'ok') return { result: first };
  const mayHaveActed =
    sent.some(({ status }) => status === 'ok' || status === 'unknown') ||
    events.some(({ kind }) => kind === 'child_requested') ||
    (isFlow && activitiesOf(events, 'readOrder').length > 0);
  if (!mayHaveActed)
    return { result: notStarted(`Its workflow ${fate} before the work was done.`, 'terminated'), retry: request };
  const result: JobResult = { status: 'unknown', message: `Its workflow ${fate} partway.`, code: 'terminated' };
  // A flow would begin again from its first step.
  return { result, retry: isFlow ? undefined : request };
}

/** Closes the action's own entry, and any question that it had open. */
async function closeEntries(
  deps: RecoveryDependencies,
  workflowId: string,
  result: JobResult,
  retry?: ActionRequest,
  at = Date.now(),
) {
  const store = actionStore(deps.database);
  const error = errorOf(result);
  const status = error ? 'failed' : 'done';
  const value = result.status === 'ok' ? result.value : null;
  for (const { id, status: was } of await store.unfinishedOf(workflowId)) {
    const change: ActionChange = {
      status,
      result: value,
      error,
      nextAt: null,
      request: id === retry?.id ? retry : null,
    };
    const event = { at, type: status, message: error?.message ?? 'Done.' } as const;
    if (await store.record({ id, key: randomUUID(), event, change }, was))
      deps.logger.warn({ action: id, status }, 'Closed an action whose workflow was stopped');
  }
}

/** False while a call that it placed still has its line. */
async function freeLine({ client, database }: RecoveryDependencies, events: HistoryEvent[]): Promise<boolean> {
  const callId = activitiesOf(events, 'takeLine').at(-1)?.argument;
  if (typeof callId !== 'string') return true;
  const dialled = childrenOf(events, 'call').at(-1);
  if (dialled && (await originalRun(client, dialled.workflowId))?.status === 'RUNNING') return false;
  await dialLines(database, 0).release(callId);
  return true;
}

/**
 * Puts an action whose workflow was stopped in front of staff, and begins the actions that it had promised. It is not
 * started again, since someone may have meant to stop it. False if this must be run again later.
 */
export async function finishAction(deps: RecoveryDependencies, workflowId: string): Promise<boolean> {
  const { client } = deps;
  const store = actionStore(deps.database);
  const run = await originalRun(client, workflowId);
  if (run?.status === 'RUNNING') return true;
  if (!run || run.status === 'COMPLETED') {
    const message = 'Temporal has no open workflow for it, and what became of it was not recorded.';
    await closeEntries(deps, workflowId, { status: 'unknown', message, code: 'terminated' });
    return true;
  }
  if (await wasErased(client, run)) return true;
  const { argument, events } = await readWorkflow(client, run);
  const request = argument as ActionRequest;
  const isListed = events.some((event) => event.kind === 'activity_closed' && !event.fault);
  if (!isListed && request.run === 1)
    await store.record(queuedUpdate(request, actionWorkflowId(request), events[0]?.at ?? Date.now()));

  const { result, retry } = endingOf(request, events, run.fate);
  const isOpen = (await store.unfinishedOf(workflowId)).some(({ id }) => id === request.id);
  const held = actionsDeferred(events).map(({ id }) => id);
  await startUnconfirmed(deps, events);
  if (isOpen || held.length > 0) {
    const ended = isOpen
      ? endedEvent(request, result.status === 'ok' ? 'done' : 'failed', result, Date.now())
      : undefined;
    const afterId = `${afterWorkflowId(request.origin.call.id, request)}-stopped`;
    await startAfterCall(deps, afterId, { held, actions: [], entries: [], ended });
  }
  await closeEntries(deps, workflowId, result, retry, run.closeTime?.getTime());
  return freeLine(deps, events);
}
