import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { type Database, defineTopic } from './topic.js';

/** It has no tables of its own: it reaches those of every topic, a flow's included. */
const topic = defineTopic<Record<string, { call_id: string }>>('call_rows', []);

/** Another process that is reading holds the log open, usually for a millisecond. */
const MOST_FLUSH_TRIES = 100;
const FLUSH_RETRY_MS = 50;

/** Rows that belong to a call, in any table with a text column named `call_id`. */
export function callRows(database: Database) {
  const db = database.tables(topic);

  async function tables(): Promise<string[]> {
    const query =
      database.dialect === 'sqlite'
        ? sql<{ name: string }>`select t.name from sqlite_master t, pragma_table_info(t.name) c
            where t.type = 'table' and c.name = 'call_id' and c.type not like '%int%'`
        : sql<{ name: string }>`select table_name as name from information_schema.columns
            join information_schema.tables using (table_schema, table_name)
            where table_schema = current_schema() and table_type = 'BASE TABLE'
            and column_name = 'call_id' and data_type in ('text', 'character varying')`;
    return (await query.execute(db)).rows.map(({ name }) => name).sort();
  }

  return {
    /** By table, leaving out those with none. */
    async count(callIds: string[]): Promise<Record<string, number>> {
      const counts: Record<string, number> = {};
      for (const table of await tables()) {
        for (const id of callIds) {
          const { length } = await db.selectFrom(table).select('call_id').where('call_id', '=', id).execute();
          if (length > 0) counts[table] = (counts[table] ?? 0) + length;
        }
      }
      return counts;
    },

    async delete(callId: string): Promise<void> {
      for (const table of await tables()) await db.deleteFrom(table).where('call_id', '=', callId).execute();
    },

    /** SQLite's log still holds deleted rows until it is written through and emptied. */
    async flush(): Promise<void> {
      for (let tries = 0; database.dialect === 'sqlite' && tries < MOST_FLUSH_TRIES; tries++) {
        const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
        if (!rows[0]?.busy) return;
        await sleep(FLUSH_RETRY_MS);
      }
    },
  };
}
