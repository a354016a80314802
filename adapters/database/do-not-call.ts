import { normalNumber } from '../../engine/tools/phone-number.js';
import { UsageError } from '../user-error.js';
import { insertOnce, topicOf } from './tables.js';
import type { Database } from './topic.js';

export interface DoNotCallEntry {
  /** E.164. */
  number: string;
  /** `caller`, or the person who added it. */
  by: string;
  note: string | null;
  addedAt: number;
}

const topic = topicOf('do_not_call', {
  do_not_call: { number: 'text primary key', added_by: 'text not null', note: 'text', added_at: 'bigint not null' },
});

/** One spelling for each number, or a listed number would slip through in another. */
export function requireNumber(written: string): string {
  const number = normalNumber(written);
  if (!number) throw new UsageError('That is not a phone number. Write it with its country code, like +12025550100.');
  return number;
}

/** The numbers that `callback` never dials. */
export function doNotCallList(database: Database) {
  const db = database.tables(topic);
  return {
    list: (): Promise<DoNotCallEntry[]> =>
      db
        .selectFrom('do_not_call')
        .select(['number', 'added_by as by', 'note', 'added_at as addedAt'])
        .orderBy('added_at', 'desc')
        .execute(),

    async add({ number, by, note }: { number: string; by: string; note?: string | undefined }): Promise<void> {
      await insertOnce(db, 'do_not_call', { number: requireNumber(number), added_by: by, note, added_at: Date.now() });
    },

    /** False if it was not listed. */
    async remove(number: string): Promise<boolean> {
      const removal = db.deleteFrom('do_not_call').where('number', '=', requireNumber(number));
      return (await removal.executeTakeFirst()).numDeletedRows > 0n;
    },

    async has(number: string): Promise<boolean> {
      const listed = db.selectFrom('do_not_call').select('number').where('number', '=', requireNumber(number));
      return (await listed.execute()).length > 0;
    },
  };
}
