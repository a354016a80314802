import express, { Router } from 'express';
import { LRUCache } from 'lru-cache';
import {
  CarrierError,
  inboundCallId,
  unlessEnded,
  type Webhook,
  type WebhookRefusal,
  type WebhookReply,
} from '../adapters/carriers/carrier.js';
import { type Account, isE164 } from '../adapters/carriers/telephony.js';
import { readTicket } from '../adapters/carriers/tickets.js';
import { atMost } from '../adapters/retry.js';
import type { CallRegistry } from './call-registry.js';
import { callStart } from './call-start.js';
import { WEBHOOK_MS } from './call-workflows.js';
import type { CallServices } from './dependencies.js';
import { Refusal } from './refusal.js';

/** Real events are under 3 KB. */
const MAX_BODY = '64kb';
/** Several minutes of a busy gateway. Forgetting one is harmless: commands and workflows drop repeats too. */
const REMEMBERED_EVENTS = 20_000;
const LOG_REFUSALS_EVERY_MS = 60_000;
const STATUSES = { not_configured: 401, forged: 401, malformed: 400, deferred: 503 } as const;

/** A withheld number comes as a word or a SIP address. */
const numberOrNull = (text: string | null | undefined) => (text && isE164(text) ? text : null);

/** One carrier's webhooks. Any gateway may get any event. A 503 asks the carrier to send it again. */
export function webhookRoutes(services: CallServices, calls: CallRegistry, account: Account): Router {
  const { catalog, workflows, metrics, logger, vault } = services;
  const { name, variables, webhookPaths, replyWithinMs } = account.definition;
  const replies = new LRUCache<string, Promise<WebhookReply | undefined>>({ max: REMEMBERED_EVENTS });
  let lastLoggedAt = 0;

  async function answerOrReject(call: string, { leg, ...parties }: NonNullable<Webhook['incoming']>) {
    const [from, to] = [numberOrNull(parties.from), numberOrNull(parties.to)];
    try {
      calls.reserve(call);
    } catch (error) {
      // Any other refusal is passed on as a 503, so that the carrier tries again and may reach another gateway.
      if (!(error instanceof Refusal) || error.code !== 'at_capacity') throw error;
      logger.warn({ call }, 'A call was refused: this gateway is at gateway.max_calls');
      return account.api.reject(leg, 'busy');
    }
    const flow = catalog.nameForNumber(to);
    if (flow !== undefined && (await catalog.answering(flow, from))?.plan.needsCaller)
      return account.api.answer(leg, call, account.streamUrl(vault, { call, begin: { flow, from, to } }));
    metrics.refused.inc({ reason: 'unknown_number' });
    logger.warn({ call, flow }, 'A call was refused: `numbers` in riff.yaml names no running flow for that number');
    return account.api.reject(leg, 'rejected');
  }

  async function forward({ call, streamUrl, neverOpened, ...report }: NonNullable<Webhook['report']>): Promise<void> {
    const event = { ...report.event, carrier: name };
    // A stream's events may not name their call, but they repeat its address.
    const ticket = streamUrl ? readTicket(vault, streamUrl) : undefined;
    // We answered an inbound call ourselves, and its first stream replaces none, so neither is worth a signal.
    if ((event.type === 'ringing' || event.type === 'answered') && call === inboundCallId(event.leg)) return;
    if (event.type === 'stream_started' && ticket?.begin) return;
    const id = ticket?.call ?? call;
    const held = calls.held(id);
    if (event.type === 'ended' && event.job === undefined) {
      held?.tell({ type: 'hangup', by: event.cause === 'hung_up' ? 'caller' : 'carrier' });
    }
    if (await workflows.tellOfCarrier(id, event)) return;
    // Someone has picked up a call that was stopped as it was dialled, and would hear nothing.
    if (event.type === 'answered' && event.job === undefined && (await workflows.wasStopped(id)))
      return account.api.hangUp(event.leg);
    if (event.type !== 'stream_lost' || !ticket?.begin || held) return;
    if ((await workflows.status(id, WEBHOOK_MS)) !== 'none') return;
    // The caller was answered, and is on a silent line that no workflow knows of.
    if (!neverOpened) {
      // Its gateway died before the first signal. The same ticket gives the same command, which the carrier does once.
      return account.api.startStream(event.leg, account.streamUrl(vault, ticket, ticket.issuedAt)).catch(unlessEnded);
    }
    // A workflow will try again, or else hang up and keep the record.
    logger.warn({ call: id }, 'The carrier could not open a stream. Does RIFF_PUBLIC_URL pass WebSockets?');
    const { flow, from, to } = ticket.begin;
    const start = await callStart(services, flow, { id, from, to, direction: 'inbound', transport: name });
    await workflows.tellOfCarrier(id, event, { start, leg: event.leg });
  }

  async function handle({ incoming, report, reply }: Webhook): Promise<WebhookReply | undefined> {
    if (report) await forward(report);
    if (!incoming) return reply;
    const call = inboundCallId(incoming.leg);
    return answerOrReject(call, incoming)
      .catch(unlessEnded)
      .catch((err: unknown): undefined => {
        if (!(err instanceof Refusal)) logger.error({ call, err }, 'A call could not be answered');
        if (!(err instanceof CarrierError && err.kind === 'refused')) throw err;
      });
  }

  /** A wrong key looks like a line that never answers, so it is logged, but not so often that a stranger can fill the log. */
  function refusal(result: WebhookRefusal['refused'] | 'deferred', message: string): Refusal {
    metrics.webhooks.inc({ result });
    if (Date.now() - lastLoggedAt > LOG_REFUSALS_EVERY_MS) {
      lastLoggedAt = Date.now();
      logger.warn(`A webhook was refused. ${message}`);
    }
    return new Refusal(STATUSES[result], result, message);
  }

  function handleOnce(webhook: Webhook): Promise<WebhookReply | undefined> {
    const handling = handle(webhook);
    replies.set(webhook.id, handling);
    handling.catch(() => replies.delete(webhook.id));
    return handling;
  }

  const rawBody = express.raw({ type: () => true, limit: MAX_BODY });
  return Router().post(webhookPaths, rawBody, async (request, response) => {
    if (!account.carrier) throw refusal('not_configured', `Set ${variables.join(' and ')} to take phone calls.`);
    const { originalUrl: path, headers, body = Buffer.alloc(0) } = request;
    const webhook = await account.carrier.readWebhook({ path, headers, body });
    if ('refused' in webhook) throw refusal(webhook.refused, webhook.message);
    // A repeat gets the first one's reply, even if that is still on its way, or came too late to be sent.
    const earlier = replies.get(webhook.id);
    const handling = earlier ?? handleOnce(webhook);
    const reply = await (webhook.incoming ? atMost(replyWithinMs, handling) : handling).catch(() => {
      throw refusal('deferred', 'It cannot be handled just now, and should be sent again.');
    });
    metrics.webhooks.inc({ result: earlier ? 'repeated' : 'handled' });
    if (reply) response.type(reply.contentType).send(reply.body);
    else response.sendStatus(200);
  });
}
