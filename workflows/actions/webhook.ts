import { proxyActivities } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { problemEntry, problemOpening } from '../../engine/actions/entries.js';
import type { WebhookEvent, WebhookTarget } from '../../engine/actions/messages.js';
import { reasonOf } from '../jobs/reason.js';
import { PRIORITY } from '../names.js';
import { taskQueues } from '../task-queues.js';
import { actionActivities, startAbandoned } from './children.js';

/** Sends the event to each endpoint that wants it, without waiting for any of them. */
export async function announce(event: WebhookEvent): Promise<void> {
  const targets = await actionActivities(`Find who wants ${event.type}`).webhookTargets(event.type);
  function deliver(target: WebhookTarget): Promise<void> {
    const [workflowId, summary] = [`webhook-${event.id}-${target.id}`, `${event.type} to ${target.host}`];
    return startAbandoned('webhook', workflowId, summary, { event, target }, PRIORITY.webhook);
  }
  await Promise.all(targets.map(deliver));
}

/** One event to one endpoint. If it is never taken, staff are told. */
export async function webhook({ event, target }: { event: WebhookEvent; target: WebhookTarget }): Promise<void> {
  const { deliverWebhook } = proxyActivities<Activities>({
    summary: `Send ${event.type} to ${target.host}`,
    taskQueue: taskQueues().promises,
    startToCloseTimeout: '20s',
    // Long enough for a receiver that is down over a weekend.
    scheduleToCloseTimeout: '3d',
    retry: { initialInterval: '1s', backoffCoefficient: 3, maximumInterval: '1h' },
  });
  try {
    await deliverWebhook(target, event);
  } catch (error) {
    const about = { callId: String(event.data.call_id), flow: String(event.data.flow), args: event.data };
    const opening = problemOpening(`${target.host} was not told of ${event.type}`, {
      ...about,
      promisedBy: 'webhooks',
    });
    const entry = problemEntry(`${event.id}-${target.id}`, opening, reasonOf(error), Date.now());
    await actionActivities('Tell staff').recordActions([entry]);
  }
}
