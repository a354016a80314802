import { createHash, createHmac } from 'node:crypto';
import { codeOf } from '../../adapters/tools/failures.js';
import { UserError } from '../../adapters/user-error.js';
import type { WebhookEvent, WebhookTarget } from '../../engine/actions/messages.js';
import type { ActionsConfig } from './config.js';

const REQUEST_TIMEOUT_MS = 15_000;
/** The receiver's way to say "stop sending". */
const GONE = 410;

export class DeliveryFailure extends Error {
  constructor(
    message: string,
    readonly final = false,
  ) {
    super(message);
  }
}

/** The Standard Webhooks scheme, so that receivers can verify with a library. */
function signedHeaders(secret: string, id: string, body: string): Record<string, string> {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

/** Throws at once if a secret is missing, since nothing is ever sent unsigned. */
export function openWebhooks(settings: ActionsConfig['webhooks'], env: Record<string, string | undefined>) {
  const endpoints = settings.map(({ url, secret_env, events }) => {
    const { host } = new URL(url);
    const secret = env[secret_env];
    if (!secret)
      throw new UserError(`The webhook to ${host} needs its signing secret in ${secret_env}, which is not set.`);
    return { url, secret, events, target: { id: createHash('sha256').update(url).digest('hex').slice(0, 12), host } };
  });

  return {
    targets: (type: WebhookEvent['type']): WebhookTarget[] =>
      endpoints.filter(({ events }) => events.includes(type)).map(({ target }) => target),

    async deliver(target: WebhookTarget, { id, type, at, data }: WebhookEvent): Promise<void> {
      const endpoint = endpoints.find((candidate) => candidate.target.id === target.id);
      if (!endpoint) throw new DeliveryFailure(`The webhook to ${target.host} is no longer in riff.yaml.`, true);
      const body = JSON.stringify({ version: 1, id, type, timestamp: new Date(at).toISOString(), data });
      const response = await fetch(endpoint.url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...signedHeaders(endpoint.secret, id, body) },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      }).catch((error: unknown) => {
        throw new DeliveryFailure(`${target.host} did not answer (${codeOf(error) ?? 'no reply'}).`);
      });
      await response.body?.cancel();
      if (!response.ok)
        throw new DeliveryFailure(`${target.host} answered HTTP ${response.status}.`, response.status === GONE);
    },
  };
}
