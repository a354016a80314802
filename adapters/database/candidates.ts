import { topicOf, upsert } from './tables.js';
import type { Database } from './topic.js';

/** The rest of a candidate is stored as JSON, which carries its own format number. */
interface Keys {
  id: string;
  flow: string;
  created_at: number;
}

const MAX_LISTED = 500;

const topic = topicOf('candidates', {
  candidates: { id: 'text primary key', flow: 'text not null', created_at: 'bigint not null', body: 'text not null' },
});

export function candidateStore<Candidate extends Keys>(database: Database) {
  const db = database.tables(topic);
  return {
    save(candidate: Candidate): Promise<void> {
      const { id, flow, created_at } = candidate;
      return upsert(db, 'candidates', 'id', { id, flow, created_at, body: JSON.stringify(candidate) });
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
