import type Telnyx from 'telnyx';
import { z } from 'zod';
import type { EndCause } from '../../../engine/protocol/carrier-event.js';
import type { Probe } from '../../models/types.js';
import type { Carrier, Webhook } from '../carrier.js';
import { ownerOf } from './client-state.js';

const PUBLIC_KEY_BYTES = 32;

const REFUSALS = {
  not_configured: 'Set TELNYX_PUBLIC_KEY to take phone calls.',
  forged: "Its signature does not match TELNYX_PUBLIC_KEY, or is over five minutes from this machine's clock.",
  malformed: "It is not a version 2 event. Check the Telnyx application's webhook API version.",
};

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

type TelnyxEvent = z.infer<typeof envelopeSchema>['data'];

const ENDINGS = new Map<string, EndCause>([
  ['normal_clearing', 'hung_up'],
  ['originator_cancel', 'hung_up'],
  ['user_busy', 'busy'],
  ['call_rejected', 'busy'],
  ['timeout', 'no_answer'],
  ['no_answer', 'no_answer'],
]);

function whoAnswered(result: string): 'human' | 'machine' | 'unknown' {
  if (result.startsWith('human')) return 'human';
  return result === 'machine' || result === 'fax_detected' ? 'machine' : 'unknown';
}

const PLAIN_EVENTS = new Map<string, 'ringing' | 'answered' | 'beep' | 'stream_started' | 'stream_lost'>([
  ['call.initiated', 'ringing'],
  ['call.answered', 'answered'],
  ['call.machine.greeting.ended', 'beep'],
  ['streaming.started', 'stream_started'],
  ['streaming.stopped', 'stream_lost'],
  ['streaming.failed', 'stream_lost'],
]);

/** Keys are left out: they come on the socket too, with no id in common, so they are taken from there alone. */
function detailOf({ event_type, payload: { hangup_cause, result, digits, status } }: TelnyxEvent) {
  const name = event_type.replace('.premium.', '.');
  if (name === 'call.hangup') return { type: 'ended', cause: ENDINGS.get(hangup_cause ?? '') ?? 'failed' } as const;
  if (name === 'call.machine.detection.ended') return { type: 'answered_by', by: whoAnswered(result ?? '') } as const;
  if (name === 'call.gather.ended') return { type: 'gathered', digits: digits ?? '' } as const;
  if (name === 'call.speak.ended' && status !== 'call_hangup') return { type: 'announced' } as const;
  const type = PLAIN_EVENTS.get(name);
  return type && { type };
}

function meaningOf(given: TelnyxEvent): Webhook {
  const { id, event_type, payload } = given;
  const { call_control_id: leg, from, to } = payload;
  if (!leg) return { id };
  if (event_type === 'call.initiated' && payload.direction === 'incoming') return { id, incoming: { leg, from, to } };
  const { call, job } = ownerOf(leg, payload.client_state);
  const detail = detailOf(given);
  const event = detail && { id, leg, job, at: Date.parse(given.occurred_at ?? '') || Date.now(), ...detail };
  const streamUrl = payload.stream_url ?? payload.stream_params?.stream_url;
  return { id, report: event && { call, event, streamUrl, neverOpened: event_type === 'streaming.failed' } };
}

export function webhookReader({ webhooks }: Telnyx, key: string | undefined): Carrier['readWebhook'] {
  const refuse = (refused: keyof typeof REFUSALS) => ({ refused, message: REFUSALS[refused] });
  return async ({ body, headers: given }) => {
    if (!key) return refuse('not_configured');
    const headers = {
      'telnyx-signature-ed25519': String(given['telnyx-signature-ed25519'] ?? ''),
      'telnyx-timestamp': String(given['telnyx-timestamp'] ?? ''),
    };
    try {
      const envelope = envelopeSchema.safeParse(await webhooks.unwrap(body.toString(), { headers, key }));
      return envelope.success ? meaningOf(envelope.data.data) : refuse('malformed');
    } catch (error) {
      return refuse(error instanceof SyntaxError ? 'malformed' : 'forged');
    }
  };
}

export function probePublicKey(key: string | undefined): Omit<Probe, 'name'> {
  if (key && Buffer.from(key, 'base64').length === PUBLIC_KEY_BYTES) return { status: 'ok', detail: 'Well formed.' };
  return {
    status: 'failed',
    detail: `${key ? 'It is not 32 bytes of base64' : 'It is not set'}, so every webhook is refused.`,
    fix: "Put the account's public key, from the Telnyx portal, in TELNYX_PUBLIC_KEY.",
  };
}
