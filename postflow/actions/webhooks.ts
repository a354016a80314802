import { createHmac, hash } from 'node:crypto';
import querystring from 'node:querystring';
import { ApplicationFailure } from '@temporalio/common';
import { codeOf } from '../../adapters/tools/failures.js';
import { UserError } from '../../adapters/user-error.js';
import type { WebhookEvent, WebhookTarget } from '../../engine/actions/messages.js';
import type { ActionsConfig } from './config.js';

const REQUEST_TIMEOUT_MS = 15_000;
/** The receiver's way to say "stop sending". */
const GONE = 410;

const failure = (message: string, nonRetryable = false) => ApplicationFailure.create({ message, nonRetryable });

/** The Standard Webhooks scheme, so that receivers can verify with a library. */
function signedHeaders(secret: string, id: string, body: string): Record<string, string> {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

/** `fetch` refuses an address that has a user or a password in it. */
function withBasicAuth(address: string) {
  const url = new URL(address);
  const login = Buffer.from(querystring.unescape(`${url.username}:${url.password}`)).toString('base64');
  const headers = url.username || url.password ? { authorization: `Basic ${login}` } : undefined;
  return { url: Object.assign(url, { username: '', password: '' }), headers };
}

/** Throws at once if a secret is missing, since nothing is ever sent unsigned. */
export function openWebhooks(settings: ActionsConfig['webhooks'], env: Record<string, string | undefined>) {
  const endpoints = settings.map(({ url, secret_env, events }) => {
    const { host } = new URL(url);
    const secret = env[secret_env];
    if (!secret)
      throw new UserError(`The webhook to ${host} needs its signing secret in ${secret_env}, which is not set.`);
    return { url, secret, events, target: { id: hash('sha256', url).slice(0, 12), host } };
  });

  return {
    targets: (type: WebhookEvent['type']): WebhookTarget[] =>
      endpoints.filter(({ events }) => events.includes(type)).map(({ target }) => target),

    async deliver(target: WebhookTarget, { id, type, at, data }: WebhookEvent): Promise<void> {
      const endpoint = endpoints.find((candidate) => candidate.target.id === target.id);
      if (!endpoint) throw failure(`The webhook to ${target.host} is no longer in riff.yaml.`, true);
      const body = JSON.stringify({ version: 1, id, type, timestamp: new Date(at).toISOString(), data });
      const { url, headers } = withBasicAuth(endpoint.url);
      const response = await fetch(url, {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/json', ...signedHeaders(endpoint.secret, id, body) },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      }).catch((error: unknown) => {
        throw failure(`${target.host} did not answer (${codeOf(error) ?? 'no reply'}).`);
      });
      await response.body?.cancel();
      if (!response.ok) throw failure(`${target.host} answered HTTP ${response.status}.`, response.status === GONE);
    },
  };
}
