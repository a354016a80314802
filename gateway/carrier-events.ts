import { inboundCallId, ownerOf } from '../adapters/carriers/telnyx/legs.js';
import type { Webhook } from '../adapters/carriers/telnyx/webhooks.js';
import type { CarrierEvent } from '../workflows/messages.js';

type Ending = Extract<CarrierEvent, { type: 'ended' }>['cause'];

const ENDINGS = new Map<string, Ending>([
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

/**
 * What a webhook means to a call's workflow, if anything. Keys are left out: they come on the socket too, with no
 * id in common, so they are taken from there alone.
 */
export function carrierEventOf(webhook: Webhook, now: number): { call: string; event: CarrierEvent } | undefined {
  const { id, payload } = webhook;
  const leg = payload.call_control_id;
  if (!leg) return undefined;
  const { call, job } = ownerOf(leg, payload.client_state);
  const base = { id, leg, job, at: Date.parse(webhook.occurred_at ?? '') || now };
  const dialledByUs = call !== inboundCallId(leg);

  function translate(): CarrierEvent | undefined {
    switch (webhook.event_type) {
      case 'call.initiated':
        return dialledByUs ? { ...base, type: 'ringing' } : undefined;
      case 'call.answered':
        return dialledByUs ? { ...base, type: 'answered' } : undefined;
      case 'call.hangup':
        return { ...base, type: 'ended', cause: ENDINGS.get(payload.hangup_cause ?? '') ?? 'failed' };
      case 'call.machine.detection.ended':
      case 'call.machine.premium.detection.ended':
        return { ...base, type: 'answered_by', by: whoAnswered(payload.result ?? '') };
      case 'call.machine.greeting.ended':
      case 'call.machine.premium.greeting.ended':
        return { ...base, type: 'beep' };
      case 'call.speak.ended':
        return payload.status === 'call_hangup' ? undefined : { ...base, type: 'announced' };
      case 'call.gather.ended':
        return { ...base, type: 'gathered', digits: payload.digits ?? '' };
      case 'streaming.started':
        return { ...base, type: 'stream_started' };
      case 'streaming.stopped':
      case 'streaming.failed':
        return { ...base, type: 'stream_lost' };
      default:
        return undefined;
    }
  }
  const event = translate();
  return event && { call, event };
}
