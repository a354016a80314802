import { type Database, defineTopic } from './topic.js';

const topic = defineTopic<{ left_numbers: { number: string; call_id: string } }>('left_numbers', [
  async (db) => {
    await db.schema
      .createTable('left_numbers')
      .addColumn('number', 'text', (column) => column.notNull())
      .addColumn('call_id', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('left_numbers_key', ['number', 'call_id'])
      .execute();
    await db.schema.createIndex('left_numbers_by_call').on('left_numbers').column('call_id').execute();
  },
]);

/** The numbers that callers gave in `phone` slots, which is all that tells who a browser caller was. */
export function leftNumbers(database: Database) {
  const db = database.tables(topic);
  return {
    async add(callId: string, number: string): Promise<void> {
      await db
        .insertInto('left_numbers')
        .values({ number, call_id: callId })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    },

    async callsOf(number: string): Promise<string[]> {
      const rows = await db.selectFrom('left_numbers').select('call_id').where('number', '=', number).execute();
      return rows.map((row) => row.call_id);
    },

    async deleteForCall(callId: string): Promise<void> {
      await db.deleteFrom('left_numbers').where('call_id', '=', callId).execute();
    },
  };
}
