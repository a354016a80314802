import type { Probe } from '../../models/types.js';
import { messageOf } from '../../user-error.js';
import { callerId, missingForDialling } from '../telephony.js';
import { openCarrier } from './carrier.js';
import type { TelephonySettings } from './config.js';
import { CarrierError } from './errors.js';

const PUBLIC_KEY_BYTES = 32;
const REACH_MS = 5000;

type Finding = Omit<Probe, 'name'>;

async function apiKey(settings: TelephonySettings): Promise<Finding> {
  const carrier = openCarrier(settings);
  if (!carrier) return { status: 'off', detail: 'No TELNYX_API_KEY, so calls and texts go to the browser phone.' };
  try {
    await carrier.checkKey();
    return { status: 'ok', detail: 'Accepted.' };
  } catch (error) {
    const fix =
      error instanceof CarrierError && (error.status === 401 || error.status === 403)
        ? 'Create an API key in the Telnyx portal, and put it in TELNYX_API_KEY.'
        : 'Check the network. If TELNYX_BASE_URL is set, it must end in /v2.';
    return { status: 'failed', detail: messageOf(error), fix };
  }
}

function publicKey({ publicKey: key }: TelephonySettings): Finding {
  if (key && Buffer.from(key, 'base64').length === PUBLIC_KEY_BYTES) return { status: 'ok', detail: 'Well formed.' };
  return {
    status: 'failed',
    detail: `${key ? 'It is not 32 bytes of base64' : 'It is not set'}, so every webhook is refused.`,
    fix: "Put the account's public key, from the Telnyx portal, in TELNYX_PUBLIC_KEY.",
  };
}

function outbound(settings: TelephonySettings): Finding {
  const missing = missingForDialling(settings);
  if (missing.length === 0) return { status: 'ok', detail: `From ${callerId(settings)}.` };
  return {
    status: 'off',
    detail: `Dialling and warm transfers need ${missing.join(' and ')} in riff.yaml.`,
  };
}

async function publicAddress({ publicUrl, apiKey: key }: TelephonySettings): Promise<Finding> {
  const fix =
    'Start Riff, point a tunnel or proxy that passes WebSockets at its port, and put that address in RIFF_PUBLIC_URL.';
  if (!publicUrl)
    return key ? { status: 'failed', detail: 'It is not set.', fix } : { status: 'off', detail: 'No RIFF_PUBLIC_URL.' };
  try {
    const response = await fetch(`${publicUrl}/healthz`, { signal: AbortSignal.timeout(REACH_MS) });
    const isRiff = response.ok && (await response.text()) === '{"status":"ok"}';
    if (isRiff) return { status: 'ok', detail: `Riff answers. Webhooks go to ${publicUrl}/telnyx/webhook.` };
    return { status: 'failed', detail: `${publicUrl}/healthz answered ${response.status}, and not as Riff does.`, fix };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return { status: 'failed', detail: `${publicUrl}: ${messageOf(cause)}`, fix };
  }
}

/** The lines of `riff doctor` about phone calls. It places no call and sends no text. */
export async function probeTelephony(settings: TelephonySettings): Promise<Probe[]> {
  const [key, address] = await Promise.all([apiKey(settings), publicAddress(settings)]);
  const withCarrier = [
    { name: 'Telnyx public key', ...publicKey(settings) },
    { name: 'Outbound calls', ...outbound(settings) },
  ];
  return [
    { name: 'Telnyx API key', ...key },
    ...(settings.apiKey ? withCarrier : []),
    { name: 'Public address', ...address },
  ];
}
