import { type TextOf, topicOf, upsert } from './tables.js';
import type { Database } from './topic.js';

/** A running gateway, or a worker for live calls. It is `ready` while it takes new work. */
export interface Process {
  id: string;
  role: 'gateway' | 'worker';
  build: string;
  ready: boolean;
}

/** A process that has not reported for this long was killed. */
const SILENT_MS = 15_000;
const FORGET_MS = 24 * 3_600_000;

const topic = topicOf('processes', {
  processes: {
    id: 'text primary key',
    role: 'text not null' as TextOf<Process['role']>,
    build: 'text not null',
    ready: 'integer not null',
    seen_at: 'bigint not null',
  },
});

export function processStore(database: Database) {
  const db = database.tables(topic);
  return {
    /** Notes that a process is alive, and returns the others that are. */
    async report({ ready, ...own }: Process, now = Date.now()): Promise<Process[]> {
      await upsert(db, 'processes', 'id', { ...own, ready: Number(ready), seen_at: now });
      const rows = await db
        .selectFrom('processes')
        .select(['id', 'role', 'build', 'ready'])
        .where('id', '!=', own.id)
        .where('seen_at', '>', now - SILENT_MS)
        .execute();
      return rows.map((row) => ({ ...row, ready: row.ready === 1 }));
    },

    async leave(id: string, now = Date.now()): Promise<void> {
      await db
        .deleteFrom('processes')
        .where((row) => row.or([row('id', '=', id), row('seen_at', '<', now - FORGET_MS)]))
        .execute();
    },
  };
}
