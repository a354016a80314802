import { createHash } from 'node:crypto';
import Telnyx, { APIConnectionError, APIError } from 'telnyx';
import { z } from 'zod';
import type { Probe } from '../../models/types.js';
import { messageOf } from '../../user-error.js';
import { type Carrier, CarrierError, required, unlessEnded } from '../carrier.js';
import { webAddressFrom } from '../config.js';
import { clientState } from './client-state.js';
import { probePublicKey, webhookReader } from './webhooks.js';

/** The SDK's own 60 s would outlast the caller. A repeated command carries the same `command_id`, so retries are safe. */
const ATTEMPT_TIMEOUT_MS = 3000;
/** The SDK obeys any `retry-after`, and stops its clock once headers arrive, so the whole request has a limit too. */
const REQUEST_TIMEOUT_MS = 10_000;
const MIN_RING_SEC = 5;
const MAX_RING_SEC = 600;
const CALL_HAS_ENDED = '90018';

/** Every one of these differs from Telnyx's default, with which the caller would hear silence or static. */
const STREAM = {
  stream_track: 'inbound_track',
  stream_codec: 'PCMU',
  stream_bidirectional_mode: 'rtp',
  stream_bidirectional_codec: 'PCMU',
  stream_bidirectional_target_legs: 'self',
} as const;

const ANNOUNCER = { voice: 'female', language: 'en-US', service_level: 'basic', payload_type: 'text' } as const;

/** A UUID that depends only on what the command is for, so that a retry from any process is a repeat. */
function commandId(...purpose: (string | undefined)[]): string {
  const hex = createHash('sha256').update(JSON.stringify(purpose)).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

const ringSeconds = (ms: number) => Math.min(MAX_RING_SEC, Math.max(MIN_RING_SEC, Math.ceil(ms / 1000)));

const errorBody = z.object({
  errors: z.array(z.object({ code: z.coerce.string(), title: z.string().optional(), detail: z.string().optional() })),
});

/** The provider's own words, sorted by what the caller of the API may assume. */
function toCarrierError(error: unknown): CarrierError {
  if (!(error instanceof APIError) || error instanceof APIConnectionError || error.status === undefined) {
    return new CarrierError(`Telnyx did not answer: ${messageOf(error)}`, 'unknown');
  }
  const first = errorBody.safeParse(error.error).data?.errors[0];
  const words = first ? [first.code, first.title, first.detail].filter(Boolean).join(': ') : error.message;
  const mayHaveRun = error.status >= 500 || error.status === 408;
  const kind = first?.code === CALL_HAS_ENDED ? 'ended' : mayHaveRun ? 'unknown' : 'refused';
  return new CarrierError(`Telnyx answered ${error.status}, ${words}`, kind, error.status);
}

function request<T>(send: (options: { signal: AbortSignal }) => Promise<T>): Promise<T> {
  return send({ signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }).catch((error: unknown) => {
    throw toCarrierError(error);
  });
}

/** Telnyx's Call Control and messaging. */
export function callControl(env: NodeJS.ProcessEnv, connectionId: string | undefined): Carrier {
  const baseURL = webAddressFrom(env, 'TELNYX_BASE_URL');
  const client = new Telnyx({ apiKey: env.TELNYX_API_KEY, baseURL, timeout: ATTEMPT_TIMEOUT_MS });
  const { actions } = client.calls;
  // The SDK refuses a key with the newline that a pasted or mounted secret usually has.
  const publicKey = env.TELNYX_PUBLIC_KEY?.trim();

  /** A command on a leg. `purpose` is what sets it apart from others of its kind on that leg. */
  async function command<Body>(
    action: (leg: string, body: Body, options: Telnyx.RequestOptions) => Promise<unknown>,
    leg: string,
    body: NoInfer<Body>,
    ...purpose: (string | undefined)[]
  ): Promise<undefined> {
    const command_id = commandId(action.name, leg, ...purpose);
    await request((options) => action.call(actions, leg, { ...body, command_id }, options));
  }

  async function probeApiKey(): Promise<Omit<Probe, 'name'>> {
    try {
      // The cheapest request that needs a valid key.
      await request((options) => client.balance.retrieve({ ...options, maxRetries: 0 }));
      return { status: 'ok', detail: 'Accepted.' };
    } catch (error) {
      const fix =
        error instanceof CarrierError && (error.status === 401 || error.status === 403)
          ? 'Create an API key in the Telnyx portal, and put it in TELNYX_API_KEY.'
          : 'Check the network. If TELNYX_BASE_URL is set, it must end in /v2.';
      return { status: 'failed', detail: messageOf(error), fix };
    }
  }

  return {
    missingForDialling: connectionId ? [] : ['connection_id'],
    readWebhook: webhookReader(client, publicKey),
    reject: (leg, cause) => command(actions.reject, leg, { cause: cause === 'busy' ? 'USER_BUSY' : 'CALL_REJECTED' }),
    hangUp: (leg) => command(actions.hangup, leg, {}).catch(unlessEnded),
    startStream: (leg, stream_url) => command(actions.startStreaming, leg, { ...STREAM, stream_url }, stream_url),
    stopStream: async (leg) => void (await request((options) => actions.stopStreaming(leg, {}, options))),
    bridge: (leg, other) => command(actions.bridge, leg, { call_control_id_to_bridge_with: other }, other),

    answer(leg, call, stream_url) {
      const body = { ...STREAM, stream_url, client_state: clientState({ call }), send_silence_when_idle: true };
      return command(actions.answer, leg, body);
    },

    /** Telnyx does not say what a repeated dial returns, so the leg may be missing. */
    async dial({ owner, to, from, ringForMs, streamUrl, detectMachine }) {
      const fix = 'Set telnyx.connection_id in riff.yaml to the id of your Call Control application.';
      const body = {
        connection_id: required(connectionId, fix),
        to,
        from,
        timeout_secs: ringSeconds(ringForMs),
        client_state: clientState(owner),
        command_id: commandId('dial', owner.call, owner.job),
        answering_machine_detection: detectMachine ? ('greeting_end' as const) : ('disabled' as const),
        ...(streamUrl && { ...STREAM, stream_url: streamUrl, send_silence_when_idle: true }),
      };
      return (await request((options) => client.calls.dial(body, options))).data?.call_control_id;
    },

    transfer(leg, { owner, to, ringForMs }) {
      const body = { to, timeout_secs: ringSeconds(ringForMs), target_leg_client_state: clientState(owner) };
      return command(actions.transfer, leg, body, owner.job);
    },

    announce(leg, payload, waitForKeyMs) {
      if (waitForKeyMs === undefined) return command(actions.speak, leg, { ...ANNOUNCER, payload });
      // Any key may accept, so none is left to end the entry.
      const gather = { maximum_digits: 1, maximum_tries: 2, timeout_millis: waitForKeyMs, terminating_digit: '' };
      return command(actions.gatherUsingSpeak, leg, { ...ANNOUNCER, payload, ...gather });
    },

    /** Sent once: messages have no idempotency key, so the SDK's retries would send duplicates. */
    async sendText(text) {
      const once = { maxRetries: 0, timeout: REQUEST_TIMEOUT_MS };
      return (await request((options) => client.messages.send(text, { ...options, ...once }))).data?.id;
    },

    probe: async () => [
      { name: 'Telnyx API key', ...(await probeApiKey()) },
      { name: 'Telnyx public key', ...probePublicKey(publicKey) },
    ],
  };
}
