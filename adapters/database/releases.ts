import { sql } from 'kysely';
import { insertOnce, type Row, type TextOf, topicOf } from './tables.js';
import type { Database } from './topic.js';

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

const RELEASE = {
  flow: 'text not null',
  number: 'integer not null',
  action: 'text not null' as TextOf<Release['action']>,
  version: 'text not null',
  canary_version: 'text',
  canary_share: 'double precision',
  previous: 'integer',
  at: 'bigint not null',
} as const;

const CONTENT = { key: 'text primary key', text: 'text not null', fetched_at: 'bigint not null' } as const;

const topic = topicOf(
  'releases',
  { flow_releases: RELEASE, flow_content: CONTENT },
  { keys: { flow_releases: 'flow, number' } },
);

function fromRow({ canary_version, canary_share, previous, ...row }: Row<typeof RELEASE>): Release {
  return {
    ...row,
    ...(canary_version !== null && { canary: { version: canary_version, share: canary_share ?? 0 } }),
    ...(previous !== null && { previous }),
  };
}

export const versionsOf = ({ version, canary }: Release): string[] => (canary ? [version, canary.version] : [version]);

export type ReleaseStore = ReturnType<typeof releaseStore>;

export function releaseStore(database: Database) {
  const db = database.tables(topic);
  return {
    /** The release in force for each flow. */
    async current(): Promise<Release[]> {
      const isLatest = sql<boolean>`number = (select max(number) from flow_releases where flow = latest.flow)`;
      const query = db.selectFrom('flow_releases as latest').selectAll().where(isLatest).orderBy('flow');
      return (await query.execute()).map(fromRow);
    },

    /** Newest first. */
    async history(flow: string): Promise<Release[]> {
      const query = db.selectFrom('flow_releases').selectAll().where('flow', '=', flow).orderBy('number', 'desc');
      return (await query.execute()).map(fromRow);
    },

    /** False if another release took this number first. */
    append: ({ canary, ...release }: Release): Promise<boolean> =>
      insertOnce(db, 'flow_releases', { ...release, canary_version: canary?.version, canary_share: canary?.share }),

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
