import { topicOf, upsert } from './tables.js';
import type { Database } from './topic.js';

/** What checks of the stored data have found, so that each start need not search again. */
interface Findings {
  /** `lost`: the database is newer than the archives beside it, until `riff reindex` has listed them. */
  callList: 'whole' | 'lost';
  keys: {
    /** By id, the keys that stored data may need, and where each was kept. */
    known: Record<string, string>;
    /** Those that an operator has said are gone for good. */
    lost: string[];
  };
}

const topic = topicOf('storage_findings', { storage_findings: { name: 'text primary key', value: 'text not null' } });

export function findings(database: Database) {
  const db = database.tables(topic);
  return {
    async get<Name extends keyof Findings>(name: Name): Promise<Findings[Name] | undefined> {
      const row = await db.selectFrom('storage_findings').select('value').where('name', '=', name).executeTakeFirst();
      return row && JSON.parse(row.value);
    },

    set: <Name extends keyof Findings>(name: Name, finding: Findings[Name]) =>
      upsert(db, 'storage_findings', 'name', { name, value: JSON.stringify(finding) }),
  };
}
