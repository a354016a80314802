import { randomUUID } from 'node:crypto';
import { actionStore } from '../../adapters/database/actions.js';
import { dialLines } from '../../adapters/database/dial-lines.js';
import { readWorkflow } from '../../adapters/temporal/call-runs.js';
import type { HistoryEvent } from '../../adapters/temporal/history/events.js';
import { originalRun, wasErased } from '../../adapters/temporal/original-run.js';
import { type ActionEnding, closingChange, endedEvent, queuedUpdate } from '../../engine/actions/entries.js';
import type { ActionRequest } from '../../engine/actions/messages.js';
import type { JobResult } from '../../engine/call/job.js';
import { notStarted } from '../../engine/tools/attempts.js';
import { afterWorkflowId } from '../../workflows/names.js';
import { actionsDeferred, childrenOf, toolsSent } from './effects.js';
import type { RecoveryDependencies } from './starts.js';
import { startAfterCall, startUnconfirmed } from './starts.js';

const activitiesOf = (events: HistoryEvent[], name: string) =>
  events.filter((event) => event.kind === 'activity_scheduled').filter((activity) => activity.name === name);

function endingOf(request: ActionRequest, events: HistoryEvent[], fate: string): ActionEnding {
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
  { result, retry }: ActionEnding,
  at: number,
) {
  const store = actionStore(deps.database);
  for (const { id, status: was } of await store.unfinishedOf(workflowId)) {
    const change = closingChange(result, id === retry?.id ? retry : undefined);
    const event = { at, type: change.status, message: change.error?.message ?? 'Done.' };
    if (await store.record({ id, key: randomUUID(), event, change }, was))
      deps.logger.warn({ action: id, status: change.status }, 'Closed an action whose workflow was stopped');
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
 * Puts an action whose workflow was stopped in front of staff, and begins the actions that it had deferred. It is not
 * started again, since someone may have meant to stop it. False if this must be run again later.
 */
export async function finishAction(deps: RecoveryDependencies, workflowId: string): Promise<boolean> {
  const { client } = deps;
  const store = actionStore(deps.database);
  const run = await originalRun(client, workflowId);
  if (run?.status === 'RUNNING') return true;
  if (!run || run.status === 'COMPLETED') {
    const message = 'Temporal has no open workflow for it, and what became of it was not recorded.';
    await closeEntries(deps, workflowId, { result: { status: 'unknown', message, code: 'terminated' } }, Date.now());
    return true;
  }
  if (await wasErased(client, run)) return true;
  const { argument, events } = await readWorkflow(client, run);
  const request = argument as ActionRequest | undefined;
  if (!request) return false;
  const isListed = events.some((event) => event.kind === 'activity_closed' && !event.fault);
  if (!isListed && request.run === 1)
    await store.record(queuedUpdate(request, workflowId, events[0]?.at ?? Date.now()));

  const ending = endingOf(request, events, run.fate);
  const isOpen = (await store.unfinishedOf(workflowId)).some(({ id }) => id === request.id);
  const held = actionsDeferred(events).map(({ id }) => id);
  await startUnconfirmed(deps, events);
  if (isOpen || held.length > 0) {
    const status = ending.result.status === 'ok' ? 'done' : 'failed';
    const ended = isOpen ? endedEvent(request, status, ending.result, Date.now()) : undefined;
    const afterId = `${afterWorkflowId(request.origin.call.id, request)}-stopped`;
    await startAfterCall(deps, afterId, { held, actions: [], entries: [], ended });
  }
  await closeEntries(deps, workflowId, ending, run.closeTime?.getTime() ?? Date.now());
  return freeLine(deps, events);
}
