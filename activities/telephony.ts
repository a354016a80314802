import { ApplicationFailure } from '@temporalio/activity';
import { CarrierError } from '../adapters/carriers/carrier.js';
import type { Account, Telephony } from '../adapters/carriers/telephony.js';
import { browserPhoneStore } from '../adapters/database/browser-phone.js';
import type { Database } from '../adapters/database/database.js';
import { hasSealed, MASK, maskText, openSpeech, openValues, type Vault } from '../engine/sealed.js';

export interface TelephonyDependencies {
  telephony: Telephony;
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

/** A leg, and the carrier that has it. */
interface OnLeg {
  carrier: string | undefined;
  leg: string;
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

export function createTelephonyActivities({ telephony, vault, database }: TelephonyDependencies) {
  const browserPhone = browserPhoneStore(database);

  /** An activity that is one command about a leg. */
  const command =
    <Request extends OnLeg, Result>(run: (account: Account, request: Request) => Promise<Result>) =>
    (request: Request) =>
      reported(() => run(telephony.named(request.carrier), request));

  function destination(account: Account, to: string): string {
    const checked = account.checkDestination(String(openValues(vault, to)));
    if (!checked.allowed) throw ApplicationFailure.nonRetryable(checked.reason, 'refused');
    return checked.number;
  }

  return {
    /** Rings a phone, or with no carrier, the console's. `via` is the call's transport. */
    async ringOut(
      request: Dialling & { flow: string; detectMachine: boolean },
    ): Promise<{ via: string; leg?: string }> {
      const { call, flow, from, ringForMs, detectMachine } = request;
      const account = telephony.sender(from);
      const to = destination(account, request.to);
      if (account.carrier) {
        const ring = { owner: { call }, to, ringForMs, detectMachine };
        const dial = () =>
          account.api.dial({ ...ring, from: account.from(from), streamUrl: account.streamUrl(vault, { call }) });
        return { via: account.definition.name, leg: await reported(dial) };
      }
      const startedAt = Date.now();
      await browserPhone.ring({ id: call, flow, to: shown(request.to, to), startedAt, endsAt: startedAt + ringForMs });
      return { via: 'browser' };
    },

    stopRinging: async (call: string) => void (await browserPhone.stopRinging(call)),

    hangUpLeg: command(({ api }, { leg }) => api.hangUp(leg)),

    restartStream: command((account, { leg, call }: OnLeg & { call: string }) =>
      account.api.startStream(leg, account.streamUrl(vault, { call })),
    ),

    stopStream: command(({ api }, { leg }) => api.stopStream(leg)),

    /** A cold transfer is the carrier's own, and bridges on answer. A warm one only dials, and returns the new leg. */
    ringSecondLeg: command(async (account, request: OnLeg & Dialling & { job: string; warm: boolean }) => {
      const { call, job, leg, warm, from, ringForMs } = request;
      const ring = { owner: { call, job }, to: destination(account, request.to), ringForMs };
      if (warm) return account.api.dial({ ...ring, from: account.from(from) });
      await account.api.transfer(leg, ring);
      return undefined;
    }),

    announce: command(({ api }, { leg, text, waitForKeyMs }: OnLeg & { text: string; waitForKeyMs?: number }) =>
      api.announce(leg, openSpeech(vault, text), waitForKeyMs),
    ),

    bridgeLegs: command(({ api }, { leg, other }: OnLeg & { other: string }) => api.bridge(leg, other)),

    /** Returns the carrier's id for the message. */
    async sendText(request: Omit<Dialling, 'ringForMs'> & { key: string; text: string; deadlineAt: number }) {
      const { call, key, from, deadlineAt } = request;
      const sentAt = Date.now();
      if (sentAt > deadlineAt) throw ApplicationFailure.nonRetryable('Its deadline had passed.', 'not_started');
      const account = telephony.sender(from);
      const to = destination(account, request.to);
      if (account.carrier) {
        const text = String(openValues(vault, request.text));
        const send = () => account.api.sendText({ to, text, from: account.from(account.settings.from ?? from) });
        return (await reported(send)) ?? null;
      }
      const text = maskText(request.text);
      await browserPhone.showText({ id: key, callId: call, to: shown(request.to, to), text, sentAt });
      return key;
    },
  };
}
