import { proxyActivities } from '@temporalio/workflow';
import type { ActionActivities } from '../../activities/types.js';
import { problemEntry } from '../../engine/actions/entries.js';
import type { ActionOpening, WebhookEvent, WebhookTarget } from '../../engine/actions/messages.js';
import { reasonOf } from '../jobs/reason.js';
import { PRIORITY } from '../names.js';
import { taskQueues } from '../task-queues.js';
import { actionActivities } from './action-activities.js';
import { startAbandoned } from './children.js';

interface Delivery {
  event: WebhookEvent;
  target: WebhookTarget;
}

/** Sends the event to each endpoint that wants it, without waiting for any of them. */
export async function announce(event: WebhookEvent): Promise<void> {
  const targets = await actionActivities(`Find who wants ${event.type}`).webhookTargets(event.type);
  const deliver = (target: WebhookTarget) =>
    startAbandoned(
      'webhook',
      `webhook-${event.id}-${target.id}`,
      `${event.type} to ${target.host}`,
      { event, target },
      PRIORITY.webhook,
    );
  await Promise.all(targets.map(deliver));
}

/** One event to one endpoint. If it is never taken, staff are told. */
export async function webhook({ event, target }: Delivery): Promise<void> {
  const { deliverWebhook } = proxyActivities<ActionActivities>({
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
    const opening: ActionOpening = {
      kind: 'problem',
      title: `${target.host} was not told of ${event.type}`,
      callId: String(event.data.call_id),
      flow: String(event.data.flow),
      caller: null,
      promisedBy: 'webhooks',
      parentId: null,
      args: event.data,
      slots: {},
      details: null,
      choices: [],
    };
    await actionActivities('Tell staff').recordActions([
      problemEntry(`${event.id}-${target.id}`, opening, reasonOf(error), Date.now()),
    ]);
  }
}
