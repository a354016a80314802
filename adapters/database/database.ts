import { join } from 'node:path';
import { type Dialect, type Driver, Kysely, sql } from 'kysely';
import { migrate } from './migrate.js';
import { postgresDialect } from './postgres.js';
import { sqliteDialect } from './sqlite.js';
import type { Database, DialectName, Topic } from './topic.js';

export type { Database } from './topic.js';

export interface DatabaseLocation {
  /** `DATABASE_URL`: `postgres://…`, or `sqlite:PATH`. */
  url?: string | undefined;
  /** Without a URL, the database is `riff.db` in this folder. */
  dataDir: string;
}

/** Given the database before any other query is, which fails for as long as this rejects. */
export type DatabaseCheck = (database: Database) => Promise<void>;

/** The SQLite file, or undefined for PostgreSQL. */
export function databaseFile({ url, dataDir }: DatabaseLocation): string | undefined {
  if (!url) return join(dataDir, 'riff.db');
  if (/^postgres(ql)?:\/\//i.test(url)) return undefined;
  const path = /^(?:sqlite|file):(?:\/\/)?(.+)$/i.exec(url)?.[1];
  if (path) return path;
  throw new Error('DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME or sqlite:PATH.');
}

/** Nothing connects until the first query, so a process can start while its database is away. */
export function openDatabase(location: DatabaseLocation, check?: DatabaseCheck): Database {
  const file = databaseFile(location);
  if (file) return connect('sqlite', sqliteDialect(file), check);
  return connect('postgres', postgresDialect(location.url ?? ''), check);
}

/** Gone when it is closed: for simulations and scenarios. */
export const openMemoryDatabase = (): Database => connect('sqlite', sqliteDialect(':memory:'));

/** Remembers a success. A failure is tried again the next time. */
function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

function connect(name: DialectName, dialect: Dialect, check?: DatabaseCheck): Database {
  const driver = dialect.createDriver();
  const started = once(() => driver.init());
  const topics = new Map<string, Topic<unknown>>();
  const migrations = new Map<string, () => Promise<void>>();

  /** A query builder on the shared driver, whose queries first wait for `gate`. */
  function builder<Tables>(gate: () => Promise<void>): Kysely<Tables> {
    const gated: Driver = {
      init: async () => {},
      destroy: async () => {},
      acquireConnection: () => gate().then(() => driver.acquireConnection()),
      releaseConnection: (connection) => driver.releaseConnection(connection),
      beginTransaction: (connection, settings) => driver.beginTransaction(connection, settings),
      commitTransaction: (connection) => driver.commitTransaction(connection),
      rollbackTransaction: (connection) => driver.rollbackTransaction(connection),
    };
    return new Kysely<Tables>({
      dialect: {
        createDriver: () => gated,
        createAdapter: () => dialect.createAdapter(),
        createQueryCompiler: () => dialect.createQueryCompiler(),
        createIntrospector: (db) => dialect.createIntrospector(db),
      },
    });
  }
  const root = builder<unknown>(started);

  const close = once(() => driver.destroy());

  const behind = (checked: () => Promise<unknown>): Database => ({
    dialect: name,
    tables<Tables>(topic: Topic<Tables>) {
      // A flow that gains a migration, or mends one that failed, gets it without a restart.
      const key = `${topic.name}@${topic.migrations.length}`;
      topics.set(key, topic);
      const migrated = migrations.get(key) ?? once(() => migrate(root, name, topics.get(key) ?? topic));
      migrations.set(key, migrated);
      return builder<Tables>(() => checked().then(migrated));
    },
    async ready() {
      await checked();
      // One flow's broken migration fails that flow's tools, not the process.
      for (const [key, migrated] of migrations) if (!topics.get(key)?.ofFlow) await migrated();
      await sql`select 1`.execute(root);
    },
    close,
  });
  const unchecked = behind(async () => {});
  return check ? behind(once(() => check(unchecked))) : unchecked;
}
