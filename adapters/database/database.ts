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

/** Nothing connects until the first query, so a process can start while its database is away. */
export function openDatabase({ url, dataDir }: DatabaseLocation): Database {
  if (!url) return connect('sqlite', sqliteDialect(join(dataDir, 'riff.db')));
  if (/^postgres(ql)?:\/\//i.test(url)) return connect('postgres', postgresDialect(url));
  const path = /^(?:sqlite|file):(?:\/\/)?(.+)$/i.exec(url)?.[1];
  if (path) return connect('sqlite', sqliteDialect(path));
  throw new Error('DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME or sqlite:PATH.');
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

function connect(name: DialectName, dialect: Dialect): Database {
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

  return {
    dialect: name,
    tables<Tables>(topic: Topic<Tables>) {
      // A flow that gains a migration, or mends one that failed, gets it without a restart.
      const key = `${topic.name}@${topic.migrations.length}`;
      topics.set(key, topic);
      const migrated = migrations.get(key) ?? once(() => migrate(root, name, topics.get(key) ?? topic));
      migrations.set(key, migrated);
      return builder<Tables>(migrated);
    },
    async ready() {
      // One flow's broken migration fails that flow's tools, not the process.
      for (const [key, migrated] of migrations) if (!topics.get(key)?.ofFlow) await migrated();
      await sql`select 1`.execute(root);
    },
    close: once(() => driver.destroy()),
  };
}
