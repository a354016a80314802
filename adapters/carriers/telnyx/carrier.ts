import { createHash } from 'node:crypto';
import Telnyx from 'telnyx';
import { callerId } from '../telephony.js';
import type { TelephonySettings } from './config.js';
import { CarrierError, legHasEnded, toCarrierError } from './errors.js';
import { clientState, type LegOwner } from './legs.js';

/** The SDK's own 60 s would outlast the caller. A repeated command carries the same `command_id`, so retries are safe. */
const ATTEMPT_TIMEOUT_MS = 3000;
/** The SDK obeys any `retry-after`, and stops its clock once headers arrive, so the whole request has a limit too. */
const REQUEST_TIMEOUT_MS = 10_000;
const MIN_RING_SEC = 5;
const MAX_RING_SEC = 600;

/** Every one of these differs from Telnyx's default, with which the caller would hear silence or static. */
const STREAM = {
  stream_track: 'inbound_track',
  stream_codec: 'PCMU',
  stream_bidirectional_mode: 'rtp',
  stream_bidirectional_codec: 'PCMU',
  stream_bidirectional_target_legs: 'self',
} as const;

const ANNOUNCER = { voice: 'female', language: 'en-US', service_level: 'basic', payload_type: 'text' } as const;

export interface Ring {
  owner: LegOwner;
  to: string;
  from?: string | null;
  ringForMs: number;
}

/** A UUID that depends only on what the command is for, so that a retry from any process is a repeat. */
function commandId(...purpose: (string | undefined)[]): string {
  const hex = createHash('sha256').update(JSON.stringify(purpose)).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

const ringSeconds = (ms: number) => Math.min(MAX_RING_SEC, Math.max(MIN_RING_SEC, Math.ceil(ms / 1000)));

function required<T>(value: T | undefined | null, fix: string): T {
  if (!value) throw new CarrierError(fix, 'refused');
  return value;
}

/** Telnyx's Call Control and messaging. Every method throws `CarrierError`. */
export class Carrier {
  private readonly client: Telnyx;

  constructor(private readonly settings: TelephonySettings) {
    this.client = new Telnyx({ apiKey: settings.apiKey, baseURL: settings.baseUrl, timeout: ATTEMPT_TIMEOUT_MS });
  }

  private get actions() {
    return this.client.calls.actions;
  }

  private async request<T>(send: (options: { signal: AbortSignal }) => Promise<T>): Promise<T> {
    try {
      return await send({ signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    } catch (error) {
      throw toCarrierError(error);
    }
  }

  private stream(path: string) {
    const base = required(this.settings.publicUrl, 'Set RIFF_PUBLIC_URL to the address at which Telnyx reaches Riff.');
    return { ...STREAM, stream_url: base.replace(/^http/i, 'ws').replace(/\/+$/, '') + path };
  }

  private from(preferred?: string | null): string {
    return required(
      preferred ?? callerId(this.settings),
      'Set telnyx.from in riff.yaml to one of your Telnyx numbers.',
    );
  }

  async answer(leg: string, call: string, streamPath: string): Promise<void> {
    const body = {
      ...this.stream(streamPath),
      client_state: clientState({ call }),
      send_silence_when_idle: true,
      command_id: commandId('answer', leg),
    };
    await this.request((options) => this.actions.answer(leg, body, options));
  }

  async reject(leg: string, cause: 'USER_BUSY' | 'CALL_REJECTED'): Promise<void> {
    await this.request((options) => this.actions.reject(leg, { cause, command_id: commandId('reject', leg) }, options));
  }

  /** A leg that has ended already counts as hung up. */
  async hangUp(leg: string): Promise<void> {
    try {
      await this.request((options) => this.actions.hangup(leg, { command_id: commandId('hangup', leg) }, options));
    } catch (error) {
      if (!legHasEnded(error)) throw error;
    }
  }

  async startStream(leg: string, streamPath: string): Promise<void> {
    const body = { ...this.stream(streamPath), command_id: commandId('stream', leg, streamPath) };
    await this.request((options) => this.actions.startStreaming(leg, body, options));
  }

  async stopStream(leg: string): Promise<void> {
    await this.request((options) => this.actions.stopStreaming(leg, {}, options));
  }

  /** Returns the new leg. Telnyx does not say what a repeated dial returns, so it may be missing; webhooks name it too. */
  async dial(ring: Ring & { streamPath?: string; detectMachine?: boolean }): Promise<string | undefined> {
    const fix = 'Set telnyx.connection_id in riff.yaml to the id of your Call Control application.';
    const body = {
      connection_id: required(this.settings.telnyx.connection_id, fix),
      to: ring.to,
      from: this.from(ring.from),
      timeout_secs: ringSeconds(ring.ringForMs),
      client_state: clientState(ring.owner),
      command_id: commandId('dial', ring.owner.call, ring.owner.job),
      answering_machine_detection: ring.detectMachine ? ('greeting_end' as const) : ('disabled' as const),
      ...(ring.streamPath && { ...this.stream(ring.streamPath), send_silence_when_idle: true }),
    };
    const reply = await this.request((options) => this.client.calls.dial(body, options));
    return reply.data?.call_control_id;
  }

  async transfer(leg: string, ring: Ring): Promise<void> {
    const body = {
      to: ring.to,
      timeout_secs: ringSeconds(ring.ringForMs),
      target_leg_client_state: clientState(ring.owner),
      command_id: commandId('transfer', leg, ring.owner.job),
    };
    await this.request((options) => this.actions.transfer(leg, body, options));
  }

  /** Speaks in the carrier's voice. With `waitForKeyMs` it then reports the key pressed. */
  async announce(leg: string, text: string, waitForKeyMs?: number): Promise<void> {
    const speech = { ...ANNOUNCER, payload: text, command_id: commandId('announce', leg) };
    if (waitForKeyMs === undefined) {
      await this.request((options) => this.actions.speak(leg, speech, options));
      return;
    }
    // Any key may accept, so none is left to end the entry.
    const gather = { maximum_digits: 1, maximum_tries: 2, timeout_millis: waitForKeyMs, terminating_digit: '' };
    await this.request((options) => this.actions.gatherUsingSpeak(leg, { ...speech, ...gather }, options));
  }

  async bridge(leg: string, other: string): Promise<void> {
    const body = { call_control_id_to_bridge_with: other, command_id: commandId('bridge', leg, other) };
    await this.request((options) => this.actions.bridge(leg, body, options));
  }

  /** Sent once: messages have no idempotency key, so the SDK's retries would send duplicates. */
  async sendText(to: string, text: string, from?: string | null): Promise<string | undefined> {
    const body = { to, text, from: this.from(from) };
    const once = { maxRetries: 0, timeout: REQUEST_TIMEOUT_MS };
    const reply = await this.request((options) => this.client.messages.send(body, { ...options, ...once }));
    return reply.data?.id;
  }

  /** The cheapest request that needs a valid key. */
  async checkKey(): Promise<void> {
    await this.request((options) => this.client.balance.retrieve({ ...options, maxRetries: 0 }));
  }
}

export const openCarrier = (settings: TelephonySettings): Carrier | undefined =>
  settings.apiKey ? new Carrier(settings) : undefined;
