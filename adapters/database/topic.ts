import type { Kysely } from 'kysely';

export type DialectName = 'sqlite' | 'postgres';

/** Runs once, inside a transaction. */
export type Migration = (db: Kysely<unknown>, dialect: DialectName) => Promise<unknown>;

/**
 * Tables that belong together, and how they came to be. To behave alike on SQLite and PostgreSQL, keep to `text`
 * (JSON too), `integer` (booleans too, as 0 and 1), `bigint` (times; read back as numbers) and `double precision`.
 */
export interface Topic<Tables> {
  name: string;
  /** Append only: the length of this list is the topic's version. */
  migrations: Migration[];
  /** A flow's old versions go on running beside its new one, so they may use tables that are newer than they know. */
  ofFlow?: boolean;
  /** Never set. It carries the row types to `Database.tables`. */
  readonly rows?: Tables;
}

export const defineTopic = <Tables>(name: string, migrations: Migration[]): Topic<Tables> => ({ name, migrations });

export interface Database {
  readonly dialect: DialectName;
  /** A query builder for one topic. Its first query waits until the topic is migrated. */
  tables<Tables>(topic: Topic<Tables>): Kysely<Tables>;
  /** Rejects unless the database answers and each of Riff's own topics asked for so far is at this release's version. */
  ready(): Promise<void>;
  close(): Promise<void>;
}
