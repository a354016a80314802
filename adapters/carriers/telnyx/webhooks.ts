import type { IncomingHttpHeaders } from 'node:http';
import Telnyx from 'telnyx';
import { z } from 'zod';

// Lenient on purpose: real events carry nulls and fields that the SDK's types do not.
const text = z.string().nullish();
const envelopeSchema = z.object({
  data: z.object({
    id: z.string().min(1).max(200),
    event_type: z.string(),
    occurred_at: text,
    payload: z.object({
      call_control_id: text,
      client_state: text,
      direction: text,
      // An object on a message's events.
      from: text.catch(null),
      to: text.catch(null),
      hangup_cause: text,
      result: text,
      digits: text,
      status: text,
      stream_url: text,
      stream_params: z.object({ stream_url: text }).nullish(),
    }),
  }),
});

export type Webhook = z.infer<typeof envelopeSchema>['data'];

export type Verdict =
  | { ok: true; webhook: Webhook }
  /** `forged` covers a stale timestamp too. */
  | { ok: false; fault: 'forged' | 'malformed' };

export type VerifyWebhook = (body: Buffer, headers: IncomingHttpHeaders) => Promise<Verdict>;

export function webhookVerifier(publicKey: string): VerifyWebhook {
  // The SDK refuses a key with the newline that a pasted or mounted secret usually has.
  const { webhooks } = new Telnyx({ apiKey: 'unused', publicKey: publicKey.trim() });
  return async (body, given) => {
    const headers = {
      'telnyx-signature-ed25519': String(given['telnyx-signature-ed25519'] ?? ''),
      'telnyx-timestamp': String(given['telnyx-timestamp'] ?? ''),
    };
    try {
      const envelope = envelopeSchema.safeParse(await webhooks.unwrap(body.toString(), { headers }));
      return envelope.success ? { ok: true, webhook: envelope.data.data } : { ok: false, fault: 'malformed' };
    } catch (error) {
      return { ok: false, fault: error instanceof SyntaxError ? 'malformed' : 'forged' };
    }
  };
}
