import { problemEntry, problemOpening } from '../../engine/actions/entries.js';
import type { WebhookEvent, WebhookTarget } from '../../engine/actions/messages.js';
import { actionActivities, activities, reasonOf } from '../activities.js';
import { PRIORITY } from '../names.js';
import { startAbandoned } from './children.js';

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
  const { deliverWebhook } = activities(`Send ${event.type} to ${target.host}`, {
    queue: 'promises',
    startToCloseTimeout: '20s',
    // Long enough for a receiver that is down over a weekend.
    scheduleToCloseTimeout: '3d',
    retry: { initialInterval: '1s', backoffCoefficient: 3, maximumInterval: '1h' },
  });
  try {
    await deliverWebhook(target, event);
  } catch (error) {
    const { data } = event;
    const about = { callId: String(data.call_id), flow: String(data.flow), args: data, promisedBy: 'webhooks' };
    const opening = problemOpening(`${target.host} was not told of ${event.type}`, about);
    const entry = problemEntry(`${event.id}-${target.id}`, opening, reasonOf(error), Date.now());
    await actionActivities('Tell staff').recordActions([entry]);
  }
}
