import { allHandlersFinished, CancellationScope, condition, isCancellation, setHandler } from '@temporalio/workflow';
import { type ActionEnding, closingChange, endedEvent, errorOf, queuedUpdate } from '../../engine/actions/entries.js';
import { type ActionRequest, retriedUpdate } from '../../engine/actions/messages.js';
import { onlyJobOf } from '../../engine/actions/starts.js';
import { failed } from '../../engine/tools/attempts.js';
import { stepFailure } from '../../engine/tools/callback.js';
import { reasonOf } from '../activities.js';
import { actionWorkflowId } from '../names.js';
import { ActionContext } from './action-context.js';
import { releaseSignal } from './children.js';
import { perform } from './perform.js';
import { runFlow } from './run-flow.js';
import { announce } from './webhook.js';

/** Each action deferred by an action has a longer id, so this ends a chain of callbacks that call for more callbacks. */
const MOST_ID_CHARS = 150;

function enqueue(context: ActionContext): Promise<void> {
  const { request } = context;
  const [workflowId, now] = [actionWorkflowId(request), Date.now()];
  if (request.retriedBy)
    return context.write('Record: retried', [retriedUpdate(request, workflowId, request.retriedBy, now)]);
  const { event, change, opening } = queuedUpdate(request, workflowId, now);
  return context.record(event.type, event.message, change, { opening });
}

async function work(context: ActionContext): Promise<ActionEnding> {
  const { request } = context;
  const { id, action, origin, heldUntil } = request;
  let released = false;
  setHandler(releaseSignal, () => {
    released = true;
  });
  const summary = 'Wait for the call to end';
  if (heldUntil) await condition(() => released || context.cancelled, Math.max(1, heldUntil - Date.now()), { summary });
  if (context.cancelled) return { result: failed('It was cancelled before it began.', 'cancelled') };
  if (id.length > MOST_ID_CHARS)
    return { result: failed('Too many actions led one to another, so this one was not run.', 'loop') };
  const deadlineAt = Date.now() + action.deadlineMs;
  await context.record('started', 'Started.', { status: 'running', deadlineAt });
  if ('flow' in action) return runFlow(context, action, deadlineAt);
  const job = onlyJobOf(request, action, Date.now(), deadlineAt);
  const result = await perform({ context, start: origin, slots: action.slots, job });
  return { result: stepFailure(job, result) ?? result, retry: request };
}

/** Even a bug in Riff must end in front of a person, and not as a workflow task that fails for ever. */
function endingAfter(error: unknown): ActionEnding {
  const message = isCancellation(error) ? 'Its workflow was cancelled in Temporal.' : reasonOf(error);
  return { result: { status: 'unknown', message } };
}

async function finish(context: ActionContext, { result, retry }: ActionEnding): Promise<string> {
  const error = errorOf(result);
  // A cancel stands unless the work was already done, or may have been.
  const status = !error ? 'done' : context.cancelled && error.kind !== 'unknown' ? 'cancelled' : 'failed';
  context.closed = true;
  if (status !== 'cancelled') {
    const message = error?.message ?? (context.cancelled ? 'Done, before the cancel could stop it.' : 'Done.');
    await context.record(status, message, closingChange(result, retry));
  }
  await announce(endedEvent(context.request, status, result, Date.now()));
  await condition(allHandlersFinished);
  return status;
}

/** One deferred action, from the moment it is promised until it is done or in front of a person. */
export async function action(request: ActionRequest): Promise<string> {
  const context = new ActionContext(request);
  const queued = enqueue(context);
  context.open();
  await queued;
  const ending = await work(context).catch(endingAfter);
  return CancellationScope.nonCancellable(() => finish(context, ending));
}
