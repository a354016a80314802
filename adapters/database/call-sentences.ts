import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import { callStore } from './calls.js';
import { insertOnce, topicOf } from './tables.js';
import type { Database } from './topic.js';

const SETS_PER_QUERY = 200;

const topic = topicOf(
  'call_sentences',
  {
    call_sentences: { call_id: 'text not null', set_id: 'text not null' },
    // `sentences` is a JSON list. Thousands of calls share one.
    sentence_sets: { id: 'text primary key', sentences: 'text not null' },
  },
  { keys: { call_sentences: 'call_id, set_id' }, indexes: { call_sentences_by_set: 'call_sentences (set_id)' } },
);

/** The prepared sentences that each archived call could have played, so that an archive is read for them only once. */
export function callSentences(database: Database) {
  const db = database.tables(topic);
  callStore(database);
  return {
    /** Finished calls whose sentences have not been noted. */
    async unread(): Promise<string[]> {
      await database.ready();
      const { rows } = await sql<{ id: string }>`select id from calls where outcome is not null
        and not exists (select 1 from call_sentences where call_id = calls.id)`.execute(db);
      return rows.map(({ id }) => id);
    },

    note: (callId: string, sets: string[][]) =>
      db.transaction().execute(async (transaction) => {
        for (const sentences of sets.map((set) => JSON.stringify(set))) {
          const id = createHash('sha256').update(sentences).digest('hex');
          await insertOnce(transaction, 'sentence_sets', { id, sentences });
          await insertOnce(transaction, 'call_sentences', { call_id: callId, set_id: id });
        }
      }),

    async deleteForCall(callId: string): Promise<void> {
      await db.deleteFrom('call_sentences').where('call_id', '=', callId).execute();
    },

    /** Drops the sets that no call has any more. One that was being noted meanwhile makes its call unread again. */
    async dropUnused(): Promise<void> {
      await database.ready();
      await sql`delete from call_sentences where not exists (select 1 from calls where calls.id = call_id)
        or call_id in (select call_id from call_sentences where set_id not in (select id from sentence_sets))`.execute(
        db,
      );
      await sql`delete from sentence_sets
        where not exists (select 1 from call_sentences where set_id = sentence_sets.id)`.execute(db);
    },

    async *all(): AsyncGenerator<string> {
      const page = db.selectFrom('sentence_sets').selectAll().orderBy('id').limit(SETS_PER_QUERY);
      for (let after: string | undefined = ''; after !== undefined; ) {
        const rows: { id: string; sentences: string }[] = await page.where('id', '>', after).execute();
        for (const { sentences } of rows) yield* JSON.parse(sentences);
        after = rows.at(-1)?.id;
      }
    },
  };
}
