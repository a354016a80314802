import { type Database, defineTopic } from './topic.js';

/** The rest of a candidate is stored as JSON, which carries its own format number. */
interface Keys {
  id: string;
  flow: string;
  created_at: number;
}

const MAX_LISTED = 500;

const topic = defineTopic<{ candidates: Keys & { body: string } }>('candidates', [
  (db) =>
    db.schema
      .createTable('candidates')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('flow', 'text', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('body', 'text', (column) => column.notNull())
      .execute(),
]);

export function candidateStore<Candidate extends Keys>(database: Database) {
  const db = database.tables(topic);
  return {
    async save(candidate: Candidate): Promise<void> {
      const row = {
        id: candidate.id,
        flow: candidate.flow,
        created_at: candidate.created_at,
        body: JSON.stringify(candidate),
      };
      await db
        .insertInto('candidates')
        .values(row)
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
    },

    async get(id: string): Promise<Candidate | undefined> {
      const row = await db.selectFrom('candidates').select('body').where('id', '=', id).executeTakeFirst();
      return row && JSON.parse(row.body);
    },

    /** Newest first. */
    async list(flow?: string): Promise<Candidate[]> {
      const newest = db.selectFrom('candidates').select('body').orderBy('created_at', 'desc').limit(MAX_LISTED);
      const rows = await (flow ? newest.where('flow', '=', flow) : newest).execute();
      return rows.map(({ body }) => JSON.parse(body));
    },
  };
}
