import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const REPLY_MS = 2000;
const RETRY_AFTER_MS = [100, 500, 1000, 2000, 4000, 8000, 16_000];

export interface Delivery {
  /** Sign with a key that is not the carrier's. */
  forged?: boolean;
  /** Move the signed timestamp. */
  skewSec?: number;
  gateway?: string;
  signal?: AbortSignal;
}

export type WebhookEvent = ReturnType<Network['event']>;

/** The way from the carrier to Riff: signed webhooks with retries, and a load balancer in front of the gateways. */
export class Network {
  /** As `http://127.0.0.1:PORT`. Webhooks and streams go to each in turn. */
  gateways: string[] = [];
  /** Whatever the real service would have refused. A test should leave it empty. */
  readonly violations: string[] = [];
  readonly webhooks: WebhookEvent[] = [];
  /** Return false to lose a webhook. It is still listed in `webhooks`, and can be delivered later. */
  passes: (event: WebhookEvent) => boolean = () => true;
  /** Deliver every webhook twice. */
  repeats = false;
  closed = false;
  private readonly keys = generateKeyPairSync('ed25519');
  private turns = { webhook: 0, stream: 0 };

  get publicKey() {
    return this.keys.publicKey.export({ format: 'der', type: 'spki' }).subarray(-32).toString('base64');
  }

  nextGateway(use: 'webhook' | 'stream') {
    const gateway = this.gateways[this.turns[use]++ % this.gateways.length];
    if (!gateway) throw new Error('Give the stand-in its gateways first, with sendTo().');
    return gateway;
  }

  event(event_type: string, payload: Record<string, unknown>) {
    const occurred_at = new Date().toISOString().replace('Z', '000Z');
    return { record_type: 'event', event_type, id: randomUUID(), occurred_at, payload };
  }

  /** One attempt. Resolves to the status. */
  async deliver(data: object, { forged, skewSec = 0, gateway, signal }: Delivery = {}, attempt = 1) {
    const url = `${gateway ?? this.nextGateway('webhook')}/telnyx/webhook`;
    const body = JSON.stringify({ data, meta: { attempt, delivered_to: url } }, null, 2);
    const timestamp = String(Math.floor(Date.now() / 1000) + skewSec);
    const { privateKey } = forged ? generateKeyPairSync('ed25519') : this.keys;
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'telnyx-webhooks',
      'telnyx-timestamp': timestamp,
      'telnyx-signature-ed25519': sign(null, Buffer.from(`${timestamp}|${body}`), privateKey).toString('base64'),
    };
    const response = await fetch(url, { method: 'POST', headers, body, signal });
    await response.arrayBuffer();
    return response.status;
  }

  /** Each event is sent on its own, so they can overtake each other, as the real ones do. */
  emit(type: string, payload: Record<string, unknown>) {
    const event = this.event(type, payload);
    this.webhooks.push(event);
    if (!this.passes(event)) return;
    void this.persist(event);
    if (this.repeats) void this.persist(event);
  }

  private async persist(event: WebhookEvent) {
    for (const [index, waitMs] of RETRY_AFTER_MS.entries()) {
      const status = this.closed
        ? 200
        : await this.deliver(event, { signal: AbortSignal.timeout(REPLY_MS) }, index + 1).catch(() => 503);
      if (status < 500 && status !== 408 && status !== 429) return;
      await sleep(waitMs, undefined, { ref: false });
    }
  }
}
