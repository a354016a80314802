import { insertOnce, topicOf } from './tables.js';
import type { Database } from './topic.js';

const topic = topicOf(
  'left_numbers',
  { left_numbers: { number: 'text not null', call_id: 'text not null' } },
  { keys: { left_numbers: 'number, call_id' }, indexes: { left_numbers_by_call: 'left_numbers (call_id)' } },
);

/** The numbers that callers gave in `phone` slots, which is all that tells who a browser caller was. */
export function leftNumbers(database: Database) {
  const db = database.tables(topic);
  return {
    add: (callId: string, number: string) => insertOnce(db, 'left_numbers', { number, call_id: callId }),

    async callsOf(number: string): Promise<string[]> {
      const rows = await db.selectFrom('left_numbers').select('call_id').where('number', '=', number).execute();
      return rows.map((row) => row.call_id);
    },

    async deleteForCall(callId: string): Promise<void> {
      await db.deleteFrom('left_numbers').where('call_id', '=', callId).execute();
    },
  };
}
