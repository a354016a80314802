import { insertOnce, topicOf } from './tables.js';
import type { Database } from './topic.js';

/** A line is freed when its call ends. This only recovers one whose workflow was terminated. */
const LEASE_MS = 3_600_000;

const topic = topicOf('dial_lines', {
  dial_lines: {
    line: 'integer primary key',
    call_id: 'text not null unique',
    callee: 'text not null unique',
    expires_at: 'bigint not null',
  },
});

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
        if (await insertOnce(db, 'dial_lines', { line, call_id: callId, callee, expires_at: now + LEASE_MS }))
          return true;
      }
      return false;
    },

    async release(callId: string): Promise<void> {
      await db.deleteFrom('dial_lines').where('call_id', '=', callId).execute();
    },
  };
}
