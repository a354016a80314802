import { type Database, defineTopic } from './topic.js';

/** What answered a flow's new calls from `at` on. The log only grows. */
export interface Release {
  flow: string;
  /** Counts from 1 within a flow. */
  number: number;
  action: 'publish' | 'canary' | 'rollback';
  version: string;
  canary?: { version: string; share: number };
  /** The number of the release that a rollback goes back to. */
  previous?: number;
  at: number;
}

export interface StoredContent {
  key: string;
  text: string;
  fetchedAt: number;
}

interface ReleaseRow {
  flow: string;
  number: number;
  action: Release['action'];
  version: string;
  canary_version: string | null;
  canary_share: number | null;
  previous: number | null;
  at: number;
}

interface Tables {
  flow_releases: ReleaseRow;
  flow_content: { key: string; text: string; fetched_at: number };
}

const topic = defineTopic<Tables>('releases', [
  async (db) => {
    await db.schema
      .createTable('flow_releases')
      .addColumn('flow', 'text', (column) => column.notNull())
      .addColumn('number', 'integer', (column) => column.notNull())
      .addColumn('action', 'text', (column) => column.notNull())
      .addColumn('version', 'text', (column) => column.notNull())
      .addColumn('canary_version', 'text')
      .addColumn('canary_share', 'double precision')
      .addColumn('previous', 'integer')
      .addColumn('at', 'bigint', (column) => column.notNull())
      .addPrimaryKeyConstraint('flow_releases_key', ['flow', 'number'])
      .execute();
    await db.schema
      .createTable('flow_content')
      .addColumn('key', 'text', (column) => column.primaryKey())
      .addColumn('text', 'text', (column) => column.notNull())
      .addColumn('fetched_at', 'bigint', (column) => column.notNull())
      .execute();
  },
]);

function fromRow({ canary_version, canary_share, previous, ...row }: ReleaseRow): Release {
  return {
    ...row,
    ...(canary_version !== null && { canary: { version: canary_version, share: canary_share ?? 0 } }),
    ...(previous !== null && { previous }),
  };
}

export type ReleaseStore = ReturnType<typeof releaseStore>;

export function releaseStore(database: Database) {
  const db = database.tables(topic);
  return {
    /** The release in force for each flow. */
    async current(): Promise<Release[]> {
      const rows = await db
        .selectFrom('flow_releases as latest')
        .selectAll()
        .where('number', '=', (query) =>
          query
            .selectFrom('flow_releases')
            .select(({ fn }) => fn.max('number').as('number'))
            .whereRef('flow', '=', 'latest.flow'),
        )
        .orderBy('flow')
        .execute();
      return rows.map(fromRow);
    },

    /** Newest first. */
    async history(flow: string): Promise<Release[]> {
      const query = db.selectFrom('flow_releases').selectAll().where('flow', '=', flow).orderBy('number', 'desc');
      return (await query.execute()).map(fromRow);
    },

    /** False if another release took this number first. */
    async append({ canary, previous, ...release }: Release): Promise<boolean> {
      const row = { canary_version: canary?.version ?? null, canary_share: canary?.share ?? null };
      const { numInsertedOrUpdatedRows } = await db
        .insertInto('flow_releases')
        .values({ ...release, ...row, previous: previous ?? null })
        .onConflict((conflict) => conflict.columns(['flow', 'number']).doNothing())
        .executeTakeFirstOrThrow();
      return numInsertedOrUpdatedRows === 1n;
    },

    async content(keys: string[]): Promise<StoredContent[]> {
      if (keys.length === 0) return [];
      return db
        .selectFrom('flow_content')
        .select(['key', 'text', 'fetched_at as fetchedAt'])
        .where('key', 'in', keys)
        .execute();
    },

    /** The latest text of every source, with those that new versions would start from. */
    allContent: (): Promise<Pick<StoredContent, 'key' | 'text'>[]> =>
      db.selectFrom('flow_content').select(['key', 'text']).execute(),

    async deleteContent(key: string): Promise<void> {
      await db.deleteFrom('flow_content').where('key', '=', key).execute();
    },

    /** One step, which never replaces newer content with older. */
    async swapContent({ key, text, fetchedAt }: StoredContent): Promise<void> {
      await db
        .insertInto('flow_content')
        .values({ key, text, fetched_at: fetchedAt })
        .onConflict((conflict) =>
          conflict
            .column('key')
            .doUpdateSet({ text, fetched_at: fetchedAt })
            .where('flow_content.fetched_at', '<=', fetchedAt),
        )
        .execute();
    },
  };
}
