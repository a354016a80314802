import { setTimeout as sleep } from 'node:timers/promises';
import express, { Router } from 'express';
import { isE164 } from '../adapters/carriers/telephony.js';
import type { Carrier } from '../adapters/carriers/telnyx/carrier.js';
import { CarrierError, legHasEnded } from '../adapters/carriers/telnyx/errors.js';
import { inboundCallId } from '../adapters/carriers/telnyx/legs.js';
import { type Webhook, webhookVerifier } from '../adapters/carriers/telnyx/webhooks.js';
import { readTicket, socketPath } from '../adapters/carriers/tickets.js';
import type { CallRegistry } from './call-registry.js';
import { callStart } from './call-start.js';
import { WEBHOOK_MS } from './call-workflows.js';
import { carrierEventOf } from './carrier-events.js';
import type { CallServices } from './live-call.js';
import { Refusal } from './refusal.js';

/** Real events are under 3 KB. */
const MAX_BODY = '64kb';
/** Several minutes of a busy gateway. Forgetting one is harmless: commands and workflows drop repeats too. */
const REMEMBERED_EVENTS = 20_000;
const LOG_REFUSALS_EVERY_MS = 60_000;

const REFUSALS = {
  not_configured: [401, 'Set TELNYX_API_KEY and TELNYX_PUBLIC_KEY to take phone calls.'],
  forged: [401, "Its signature does not match TELNYX_PUBLIC_KEY, or is over five minutes from this machine's clock."],
  malformed: [400, "It is not a version 2 event. Check the Telnyx application's webhook API version."],
  deferred: [503, 'It cannot be handled just now, and should be sent again.'],
} as const;

/** A withheld number comes as a word or a SIP address. */
const numberOrNull = (text: string | null | undefined) => (text && isE164(text) ? text : null);

async function answerOrReject(
  services: CallServices,
  calls: CallRegistry,
  carrier: Carrier,
  payload: Webhook['payload'],
) {
  const { catalog, logger, metrics, vault } = services;
  const leg = payload.call_control_id ?? '';
  const call = inboundCallId(leg);
  const [from, to] = [numberOrNull(payload.from), numberOrNull(payload.to)];
  try {
    calls.reserve(call);
  } catch (error) {
    // Any other refusal is passed on as a 503, so that the carrier tries again and may reach another gateway.
    if (!(error instanceof Refusal) || error.code !== 'at_capacity') throw error;
    logger.warn({ call }, 'A call was refused: this gateway is at gateway.max_calls');
    return carrier.reject(leg, 'USER_BUSY');
  }
  const flow = catalog.nameForNumber(to);
  if (flow === undefined || !(await catalog.answering(flow, from))?.plan.needsCaller) {
    metrics.refused.inc({ reason: 'unknown_number' });
    logger.warn(
      { call, flow },
      'A call was refused: `numbers` in riff.yaml names no running flow for the number dialled',
    );
    return carrier.reject(leg, 'CALL_REJECTED');
  }
  await carrier.answer(leg, call, socketPath(vault, { call, transport: 'telnyx', begin: { flow, from, to } }));
}

async function forward(services: CallServices, calls: CallRegistry, webhook: Webhook): Promise<void> {
  const meant = carrierEventOf(webhook, Date.now());
  if (!meant) return;
  const { event } = meant;
  // A stream's events may carry no client state, but they repeat its address.
  const address = webhook.payload.stream_url ?? webhook.payload.stream_params?.stream_url;
  const ticket = address ? readTicket(services.vault, address) : undefined;
  // An inbound call's first stream replaces none, and is not worth a signal.
  if (event.type === 'stream_started' && ticket?.begin) return;
  const id = ticket?.call ?? meant.call;
  const held = calls.held(id);
  if (event.type === 'ended' && event.job === undefined) {
    held?.tell({ type: 'hangup', by: event.cause === 'hung_up' ? 'caller' : 'carrier' });
  }
  if (await services.workflows.tellOfCarrier(id, event)) return;
  // Someone has picked up a call that was stopped as it was dialled, and would hear nothing.
  if (event.type === 'answered' && event.job === undefined && (await services.workflows.wasStopped(id)))
    return services.carrier?.hangUp(event.leg);
  if (event.type !== 'stream_lost' || !ticket?.begin || held) return;
  if ((await services.workflows.status(id, WEBHOOK_MS)) !== 'none') return;
  // The caller was answered, and is on a silent line that no workflow knows of.
  if (webhook.event_type === 'streaming.stopped') {
    // Its gateway died before the first signal. The same ticket gives the same command, which the carrier does once.
    const again = services.carrier?.startStream(event.leg, socketPath(services.vault, ticket, ticket.issuedAt));
    return again?.catch((error: unknown) => (legHasEnded(error) ? undefined : Promise.reject(error)));
  }
  // No socket ever came. A workflow will try again, or else hang up and keep the record.
  services.logger.warn({ call: id }, 'The carrier could not open a stream. Does RIFF_PUBLIC_URL pass WebSockets?');
  const { flow, from, to } = ticket.begin;
  const start = await callStart(services, flow, { id, from, to, direction: 'inbound', transport: 'telnyx' });
  await services.workflows.tellOfCarrier(id, event, { start, leg: event.leg });
}

/** `POST /telnyx/webhook`. Any gateway may get any event. A 503 asks the carrier to send it again. */
export function webhookRoutes(services: CallServices, calls: CallRegistry): Router {
  const { carrier, telephony, metrics, logger } = services;
  const verify = telephony.publicKey ? webhookVerifier(telephony.publicKey) : undefined;
  const handled = new Set<string>();
  let lastLoggedAt = 0;

  async function handle(webhook: Webhook, via: Carrier): Promise<void> {
    const { event_type, payload } = webhook;
    if (event_type !== 'call.initiated' || payload.direction !== 'incoming' || !payload.call_control_id) {
      return forward(services, calls, webhook);
    }
    const call = inboundCallId(payload.call_control_id);
    const answered = answerOrReject(services, calls, via, payload).catch((err: unknown) => {
      if (legHasEnded(err)) return;
      if (!(err instanceof Refusal)) logger.error({ call, err }, 'A call could not be answered');
      if (!(err instanceof CarrierError && err.kind === 'refused')) throw err;
    });
    await Promise.race([answered, sleep(WEBHOOK_MS, undefined, { ref: false })]);
  }

  /** A wrong key looks like a line that never answers, so it is logged, but not so often that a stranger can fill the log. */
  function refusal(result: keyof typeof REFUSALS): Refusal {
    const [status, message] = REFUSALS[result];
    metrics.webhooks.inc({ result });
    if (Date.now() - lastLoggedAt > LOG_REFUSALS_EVERY_MS) {
      lastLoggedAt = Date.now();
      logger.warn(`A webhook was refused. ${message}`);
    }
    return new Refusal(status, result, message);
  }

  const rawBody = express.raw({ type: () => true, limit: MAX_BODY });
  return Router().post('/telnyx/webhook', rawBody, async ({ body, headers }, response) => {
    if (!verify || !carrier) throw refusal('not_configured');
    const verdict = await verify(Buffer.isBuffer(body) ? body : Buffer.alloc(0), headers);
    if (!verdict.ok) throw refusal(verdict.fault);
    const { id } = verdict.webhook;
    const repeated = handled.has(id);
    if (!repeated) {
      handled.add(id);
      const [oldest = id] = handled;
      if (handled.size > REMEMBERED_EVENTS) handled.delete(oldest);
      await handle(verdict.webhook, carrier).catch(() => {
        handled.delete(id);
        throw refusal('deferred');
      });
    }
    metrics.webhooks.inc({ result: repeated ? 'repeated' : 'handled' });
    response.sendStatus(200);
  });
}
