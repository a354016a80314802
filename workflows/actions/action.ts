import { allHandlersFinished, CancellationScope, condition, isCancellation, setHandler } from '@temporalio/workflow';
import { failed } from '../../engine/actions/attempts.js';
import { shortfall } from '../../engine/actions/callback.js';
import { endedEvent, errorOf, queuedNews } from '../../engine/actions/entries.js';
import { type ActionRequest, retriedNews } from '../../engine/actions/messages.js';
import type { DeferredAction } from '../../engine/job.js';
import { reasonOf } from '../jobs/reason.js';
import { releaseSignal } from './children.js';
import { Desk } from './desk.js';
import { perform } from './perform.js';
import { type Ending, runFlow } from './run-flow.js';
import { announce } from './webhook.js';

/** Each promise made by a promise has a longer id, so this ends a chain of callbacks that call for more callbacks. */
const MOST_ID_CHARS = 150;

function enqueue(desk: Desk): Promise<void> {
  const { request } = desk;
  if (request.retriedBy) return desk.write('Record: retried', [retriedNews(request, request.retriedBy, Date.now())]);
  const { event, change, opening } = queuedNews(request, Date.now());
  return desk.record(event, change, { opening });
}

async function runAlone(
  desk: Desk,
  { tool, args, slots, scope, promisedBy }: DeferredAction & { tool: string },
  deadlineAt: number,
): Promise<Ending> {
  const { id, origin: start } = desk.request;
  const ids = { id: id.slice(start.call.id.length + 1), visit: promisedBy };
  const job = { kind: 'tool', tool, args, scope, ...ids, startedAt: Date.now(), deadlineAt } as const;
  const result = await perform({ desk, start, slots, job });
  return { result: shortfall(tool, result) ?? result, retry: desk.request };
}

async function work(desk: Desk): Promise<Ending> {
  const { id, action, heldUntil } = desk.request;
  let released = false;
  setHandler(releaseSignal, () => {
    released = true;
  });
  if (heldUntil) {
    await condition(() => released || desk.cancelled, Math.max(1, heldUntil - Date.now()), {
      summary: 'Wait for the call to end',
    });
  }
  if (desk.cancelled) return { result: failed('It was cancelled before it began.', 'cancelled') };
  if (id.length > MOST_ID_CHARS)
    return { result: failed('Too many actions led one to another, so this one was not run.', 'loop') };
  const deadlineAt = Date.now() + action.deadlineMs;
  await desk.record({ type: 'started', message: 'Started.' }, { status: 'running', deadlineAt });
  return 'flow' in action ? runFlow(desk, action, deadlineAt) : runAlone(desk, action, deadlineAt);
}

/** Even a bug in Riff must end in front of a person, and not as a workflow task that fails for ever. */
function endingAfter(error: unknown): Ending {
  const message = isCancellation(error) ? 'Its workflow was cancelled in Temporal.' : reasonOf(error);
  return { result: { status: 'unknown', message } };
}

async function finish(desk: Desk, { result, retry }: Ending): Promise<string> {
  const error = errorOf(result);
  const value = result.status === 'ok' ? result.value : null;
  // A cancel stands unless the work was already done, or may have been.
  const status = !error ? 'done' : desk.cancelled && error.kind !== 'unknown' ? 'cancelled' : 'failed';
  desk.closed = true;
  if (status !== 'cancelled') {
    const message = error?.message ?? (desk.cancelled ? 'Done, before the cancel could stop it.' : 'Done.');
    await desk.record(
      { type: status, message },
      { status, result: value, error, nextAt: null, request: (error && retry) ?? null },
    );
  }
  await announce(endedEvent(desk.request, status, result, Date.now()));
  await condition(allHandlersFinished);
  return status;
}

/** One promise, from the moment it is made until it is done or in front of a person. */
export async function action(request: ActionRequest): Promise<string> {
  const desk = new Desk(request);
  const queued = enqueue(desk);
  desk.open();
  await queued;
  const ending = await work(desk).catch(endingAfter);
  return CancellationScope.nonCancellable(() => finish(desk, ending));
}
