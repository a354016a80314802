import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { z } from 'zod';
import type { Codec } from '../../engine/audio/g711.js';
import type { CarrierEvent } from '../../engine/protocol/carrier-event.js';
import type { Translator, Wire, WireMessage } from '../../line/transport.js';
import type { Probe } from '../models/types.js';
import type { CarrierSettings } from './config.js';

/** What is known of a carrier without an account. Every command loads it, so the carrier's SDK waits for `open`. */
export interface CarrierDefinition<Name extends string = string, Settings extends CarrierSettings = CarrierSettings> {
  /** Its key in riff.yaml, its calls' `transport`, its `--wire`, and the start of its streams' path. */
  name: Name;
  label: string;
  /** What it needs to take calls. The carrier is in use once the first is set. */
  variables: [string, ...string[]];
  /** From `carrierSection`. */
  settings: z.ZodType<Settings>;
  /** Where it posts. The first is the one that users give it. */
  webhookPaths: [string, ...string[]];
  /** How long it waits for a webhook's reply, less a margin. */
  replyWithinMs: number;
  /** Undefined for any message but the one with which a media stream says which leg it carries. */
  openStream(message: WireMessage): (LegOwner & { leg: string; translator: Translator }) | undefined;
  /** Its own end of a media stream, for the simulator. */
  wire(call: string, codec: Codec): Wire;
  open(setup: CarrierSetup<Settings>): Promise<Carrier>;
}

export interface CarrierSetup<Settings> {
  settings: Settings;
  env: NodeJS.ProcessEnv;
  publicUrl?: string;
}

/** One account at a carrier. A command throws `CarrierError`, and all but `sendText` may be repeated from any process. */
export interface Carrier {
  /** The keys of its own that riff.yaml still needs before it can dial. */
  missingForDialling: string[];
  /** Checks the signature first. */
  readWebhook(request: WebhookRequest): Promise<Webhook | WebhookRefusal>;
  /** A carrier that takes these two as the reply to its webhook, and not as requests, returns that reply. */
  answer(leg: string, call: string, streamUrl: string): Promise<WebhookReply | undefined>;
  reject(leg: string, cause: 'busy' | 'rejected'): Promise<WebhookReply | undefined>;
  /** A leg that has ended already counts as hung up. */
  hangUp(leg: string): Promise<void>;
  startStream(leg: string, streamUrl: string): Promise<void>;
  stopStream(leg: string): Promise<void>;
  /** Returns the new leg, if the carrier says it. Its events name it too. */
  dial(ring: Ring & { from: string; streamUrl?: string; detectMachine?: boolean }): Promise<string | undefined>;
  /** Rings another leg, and bridges the two as soon as it is answered. If it is not, `leg` stays up. */
  transfer(leg: string, ring: Ring): Promise<void>;
  /** Speaks in the carrier's voice, and then reports `announced`, or with `waitForKeyMs`, `gathered`. */
  announce(leg: string, text: string, waitForKeyMs?: number): Promise<void>;
  bridge(leg: string, other: string): Promise<void>;
  /** Returns the carrier's id for the message. */
  sendText(text: { to: string; from: string; text: string }): Promise<string | undefined>;
  /** Its lines of `riff doctor`. It places no call and sends no text. */
  probe(): Promise<Probe[]>;
}

/** Whose a leg is: a call's own, or with `job`, the second leg of that call's transfer. */
export interface LegOwner {
  call: string;
  job?: string;
}

export interface Ring {
  /** The leg's events and stream must name it, so that any gateway can route them. */
  owner: LegOwner;
  to: string;
  ringForMs: number;
}

/** An inbound call's id comes from its leg, so that a repeated webhook names the same call on every gateway. */
export const inboundCallId = (leg: string): string => createHash('sha256').update(leg).digest('hex').slice(0, 16);

export interface WebhookRequest {
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface WebhookReply {
  contentType: string;
  body: string;
}

/** With neither `incoming` nor `report`, it means nothing to a call. */
export interface Webhook {
  /** The same when it is sent again. */
  id: string;
  incoming?: { leg: string; from?: string | null; to?: string | null };
  /** A stream's events repeat its address, and say whether it was lost without ever having opened. */
  report?: { call: string; event: CarrierEvent; streamUrl?: string | null; neverOpened?: boolean };
  reply?: WebhookReply;
}

export interface WebhookRefusal {
  /** `forged` covers a stale timestamp too. */
  refused: 'not_configured' | 'forged' | 'malformed';
  message: string;
}

export class CarrierError extends Error {
  override name = 'CarrierError';

  constructor(
    message: string,
    /** `refused`: nothing happened. `unknown`: the request may have taken effect. `ended`: the leg is gone. */
    readonly kind: 'refused' | 'unknown' | 'ended',
    readonly status?: number,
  ) {
    super(message);
  }
}

/** For `catch`, where a leg that is gone needs nothing more. */
export function unlessEnded(error: unknown): undefined {
  if (!(error instanceof CarrierError && error.kind === 'ended')) throw error;
}

export function required<T>(setting: T | undefined | null, fix: string): T {
  if (!setting) throw new CarrierError(fix, 'refused');
  return setting;
}
