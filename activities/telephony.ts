import { ApplicationFailure } from '@temporalio/activity';
import { checkDestination } from '../adapters/carriers/telephony.js';
import { type Carrier, openCarrier } from '../adapters/carriers/telnyx/carrier.js';
import type { TelephonySettings } from '../adapters/carriers/telnyx/config.js';
import { CarrierError } from '../adapters/carriers/telnyx/errors.js';
import { socketPath } from '../adapters/carriers/tickets.js';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import type { Database } from '../adapters/database/database.js';
import { hasSealed, MASK, maskText, openSpeech, openValues, type Vault } from '../engine/sealed.js';

export interface TelephonyDependencies {
  settings: TelephonySettings;
  vault: Vault;
  database: Database;
}

interface Dialling {
  call: string;
  to: string;
  /** Default: the project's caller id. */
  from: string | null;
  ringForMs: number;
}

const RATE_LIMITED = 429;

/** The failure's type is the `CarrierError`'s kind, which tells the workflow whether anything may have happened. */
async function reported<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CarrierError)) throw error;
    const nonRetryable = error.kind !== 'unknown' && error.status !== RATE_LIMITED;
    throw ApplicationFailure.create({ message: error.message, type: error.kind, nonRetryable });
  }
}

/** A sensitive number stays masked in the database. */
const shown = (given: string, number: string) => (hasSealed(given) ? MASK : number);

export function createTelephonyActivities({ settings, vault, database }: TelephonyDependencies) {
  const configured = openCarrier(settings);
  const browserPhone = browserPhoneStore(database);
  const streamPath = (call: string) => socketPath(vault, { call, transport: 'telnyx' });

  const withCarrier = <T>(work: (carrier: Carrier) => Promise<T>): Promise<T> =>
    reported(() => {
      if (!configured) throw new CarrierError('This worker has no TELNYX_API_KEY.', 'refused');
      return work(configured);
    });

  function destination(to: string): string {
    const checked = checkDestination(settings, String(openValues(vault, to)));
    if (!checked.allowed) throw ApplicationFailure.nonRetryable(checked.reason, 'refused');
    return checked.number;
  }

  return {
    /** Rings a phone, or with no carrier, the console's. */
    async ringOut(request: Dialling & { flow: string; detectMachine: boolean }) {
      const { call, flow, from, ringForMs, detectMachine } = request;
      const to = destination(request.to);
      if (configured) {
        const ring = { owner: { call }, to, from, ringForMs, detectMachine, streamPath: streamPath(call) };
        return { via: 'telnyx' as const, leg: await reported(() => configured.dial(ring)) };
      }
      const startedAt = Date.now();
      await browserPhone.ring({ id: call, flow, to: shown(request.to, to), startedAt, endsAt: startedAt + ringForMs });
      return { via: 'browser' as const };
    },

    async stopRinging(call: string): Promise<void> {
      await browserPhone.stopRinging(call);
    },

    hangUpLeg: (leg: string) => withCarrier((carrier) => carrier.hangUp(leg)),

    restartStream: (leg: string, call: string) => withCarrier((carrier) => carrier.startStream(leg, streamPath(call))),

    stopStream: (leg: string) => withCarrier((carrier) => carrier.stopStream(leg)),

    /** A cold transfer is the carrier's own, and bridges on answer. A warm one only dials, and returns the new leg. */
    ringSecondLeg: ({
      call,
      job,
      leg,
      warm,
      to,
      from,
      ringForMs,
    }: Dialling & { job: string; leg: string; warm: boolean }) =>
      withCarrier(async (carrier) => {
        const ring = { owner: { call, job }, to: destination(to), from, ringForMs };
        if (warm) return carrier.dial(ring);
        await carrier.transfer(leg, ring);
        return undefined;
      }),

    announce: (leg: string, text: string, waitForKeyMs?: number) =>
      withCarrier((carrier) => carrier.announce(leg, openSpeech(vault, text), waitForKeyMs ?? undefined)),

    bridgeLegs: (leg: string, other: string) => withCarrier((carrier) => carrier.bridge(leg, other)),

    /** Returns the carrier's id for the message. */
    async sendText(request: {
      call: string;
      key: string;
      to: string;
      from: string | null;
      text: string;
      deadlineAt: number;
    }) {
      const sentAt = Date.now();
      if (sentAt > request.deadlineAt) throw ApplicationFailure.nonRetryable('Its deadline had passed.', 'not_started');
      const to = destination(request.to);
      if (configured) {
        const text = String(openValues(vault, request.text));
        return (await reported(() => configured.sendText(to, text, settings.telnyx.from ?? request.from))) ?? null;
      }
      await browserPhone.showText({
        id: request.key,
        callId: request.call,
        to: shown(request.to, to),
        text: maskText(request.text),
        sentAt,
      });
      return request.key;
    },
  };
}

export type TelephonyActivities = ReturnType<typeof createTelephonyActivities>;
