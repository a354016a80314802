import { type Database, defineTopic } from './topic.js';

interface Tables {
  dial_lines: { line: number; call_id: string; callee: string; expires_at: number };
}

/** A line is freed when its call ends. This only recovers one whose workflow was terminated. */
const LEASE_MS = 3_600_000;

const topic = defineTopic<Tables>('dial_lines', [
  (db) =>
    db.schema
      .createTable('dial_lines')
      .addColumn('line', 'integer', (column) => column.primaryKey())
      .addColumn('call_id', 'text', (column) => column.notNull().unique())
      .addColumn('callee', 'text', (column) => column.notNull().unique())
      .addColumn('expires_at', 'bigint', (column) => column.notNull())
      .execute(),
]);

/** The lines that all workers' callbacks share. The table's keys keep the limit, and keep one callee to one call. */
export function dialLines(database: Database, count: number) {
  const db = database.tables(topic);
  return {
    /** True if the call has a line, now or from an earlier try. `callee` is any text that stands for the number. */
    async take(callId: string, callee: string, now = Date.now()): Promise<boolean> {
      const busy = await db.selectFrom('dial_lines').selectAll().where('expires_at', '>', now).execute();
      if (busy.some((row) => row.call_id === callId)) return true;
      if (busy.length >= count || busy.some((row) => row.callee === callee)) return false;
      await db.deleteFrom('dial_lines').where('expires_at', '<=', now).execute();
      for (let line = 0; line < count; line++) {
        if (busy.some((row) => row.line === line)) continue;
        const { numInsertedOrUpdatedRows } = await db
          .insertInto('dial_lines')
          .values({ line, call_id: callId, callee, expires_at: now + LEASE_MS })
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirstOrThrow();
        if (numInsertedOrUpdatedRows) return true;
      }
      return false;
    },

    async release(callId: string): Promise<void> {
      await db.deleteFrom('dial_lines').where('call_id', '=', callId).execute();
    },
  };
}
