import { insertOnce, topicOf } from './tables.js';
import type { Database } from './topic.js';

/** An outbound call that is waiting to be picked up in the console. */
export interface RingingCall {
  id: string;
  flow: string;
  to: string;
  startedAt: number;
  endsAt: number;
}

/** A text that was shown in the console, because there was no carrier to send it. */
export interface ShownText {
  id: string;
  callId: string;
  to: string;
  text: string;
  sentAt: number;
}

/** They stand in for a phone's inbox while trying a flow, so they are not kept like a call's record. */
const TEXT_LIFETIME_MS = 24 * 60 * 60 * 1000;
const MAX_RINGS_LISTED = 100;

const topic = topicOf('browser_phone', {
  phone_rings: {
    call_id: 'text primary key',
    flow: 'text not null',
    number: 'text not null',
    started_at: 'bigint not null',
    ends_at: 'bigint not null',
  },
  phone_texts: {
    id: 'text primary key',
    call_id: 'text not null',
    number: 'text not null',
    body: 'text not null',
    sent_at: 'bigint not null',
  },
});

/** What would reach a real phone, when no carrier is set up. Workers write it, and the console reads it. */
export function browserPhoneStore(database: Database) {
  const db = database.tables(topic);

  async function deleteExpired(now: number): Promise<void> {
    await db.deleteFrom('phone_rings').where('ends_at', '<', now).execute();
    const oldest = now - TEXT_LIFETIME_MS;
    await db.deleteFrom('phone_texts').where('sent_at', '<', oldest).execute();
  }

  return {
    async ring({ id, flow, to, startedAt, endsAt }: RingingCall): Promise<void> {
      await deleteExpired(startedAt);
      await insertOnce(db, 'phone_rings', { call_id: id, flow, number: to, started_at: startedAt, ends_at: endsAt });
    },

    /** False if it was not ringing, so of two people who pick up, one gets the call. */
    async stopRinging(id: string): Promise<boolean> {
      const { numDeletedRows } = await db.deleteFrom('phone_rings').where('call_id', '=', id).executeTakeFirst();
      return numDeletedRows > 0n;
    },

    ringing: (now: number): Promise<RingingCall[]> =>
      db
        .selectFrom('phone_rings')
        .select(['call_id as id', 'flow', 'number as to', 'started_at as startedAt', 'ends_at as endsAt'])
        .where('ends_at', '>', now)
        .orderBy('started_at')
        .limit(MAX_RINGS_LISTED)
        .execute(),

    async showText({ id, callId, to, text, sentAt }: ShownText): Promise<void> {
      await deleteExpired(sentAt);
      await insertOnce(db, 'phone_texts', { id, call_id: callId, number: to, body: text, sent_at: sentAt });
    },

    /** Newest first. */
    texts: (limit: number): Promise<ShownText[]> =>
      db
        .selectFrom('phone_texts')
        .select(['id', 'call_id as callId', 'number as to', 'body as text', 'sent_at as sentAt'])
        .orderBy('sent_at', 'desc')
        .limit(limit)
        .execute(),

    deleteExpired,

    /** Removes all that was addressed to a number, in E.164. */
    async erase(number: string): Promise<void> {
      await db.deleteFrom('phone_rings').where('number', '=', number).execute();
      await db.deleteFrom('phone_texts').where('number', '=', number).execute();
    },
  };
}
