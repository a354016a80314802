import { type Database, defineTopic } from './topic.js';

/** A running gateway, or a worker for live calls. It is `ready` while it takes new work. */
export interface Process {
  id: string;
  role: 'gateway' | 'worker';
  build: string;
  ready: boolean;
}

interface Tables {
  processes: Omit<Process, 'ready'> & { ready: number; seen_at: number };
}

/** A process that has not reported for this long was killed. */
const SILENT_MS = 15_000;
const FORGET_MS = 24 * 3_600_000;

const topic = defineTopic<Tables>('processes', [
  (db) =>
    db.schema
      .createTable('processes')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('role', 'text', (column) => column.notNull())
      .addColumn('build', 'text', (column) => column.notNull())
      .addColumn('ready', 'integer', (column) => column.notNull())
      .addColumn('seen_at', 'bigint', (column) => column.notNull())
      .execute(),
]);

export function processStore(database: Database) {
  const db = database.tables(topic);
  return {
    /** Notes that a process is alive, and returns the others that are. */
    async report({ ready, ...own }: Process, now = Date.now()): Promise<Process[]> {
      const state = { ready: Number(ready), seen_at: now };
      await db
        .insertInto('processes')
        .values({ ...own, ...state })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(state))
        .execute();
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
