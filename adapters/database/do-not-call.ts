import { normalNumber } from '../../engine/tools/phone-number.js';
import { UsageError } from '../user-error.js';
import { type Database, defineTopic } from './topic.js';

export interface DoNotCallEntry {
  /** E.164. */
  number: string;
  /** `caller`, or the person who added it. */
  by: string;
  note: string | null;
  addedAt: number;
}

interface Tables {
  do_not_call: { number: string; added_by: string; note: string | null; added_at: number };
}

const topic = defineTopic<Tables>('do_not_call', [
  (db) =>
    db.schema
      .createTable('do_not_call')
      .addColumn('number', 'text', (column) => column.primaryKey())
      .addColumn('added_by', 'text', (column) => column.notNull())
      .addColumn('note', 'text')
      .addColumn('added_at', 'bigint', (column) => column.notNull())
      .execute(),
]);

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
      await db
        .insertInto('do_not_call')
        .values({ number: requireNumber(number), added_by: by, note: note ?? null, added_at: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    },

    /** False if it was not listed. */
    async remove(number: string): Promise<boolean> {
      const { numDeletedRows } = await db
        .deleteFrom('do_not_call')
        .where('number', '=', requireNumber(number))
        .executeTakeFirst();
      return numDeletedRows > 0n;
    },

    async has(number: string): Promise<boolean> {
      const rows = await db
        .selectFrom('do_not_call')
        .select('number')
        .where('number', '=', requireNumber(number))
        .execute();
      return rows.length > 0;
    },
  };
}
