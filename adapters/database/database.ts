import { join } from 'node:path';
import { type Dialect, type Driver, Kysely, type QueryCompiler, type RawBuilder, sql } from 'kysely';
import { UserError } from '../user-error.js';
import { postgresDialect } from './postgres.js';
import { sqliteDialect } from './sqlite.js';
import type { Database, DialectName, Topic } from './topic.js';

/** Any number, as long as every process uses the same: "riff" in ASCII. */
const MIGRATION_LOCK = 0x72696666;

const newerRelease = (topic: Topic<unknown>, found: number) =>
  new UserError(
    `The database was written by a newer release: its "${topic.name}" tables are at version ${found}, and this ` +
      `release knows version ${topic.migrations.length}. Upgrade, or use another database. Nothing was changed.`,
  );

/** Brings a topic up to date, all or nothing. Processes that start together take turns. */
function migrate(db: Kysely<unknown>, dialect: DialectName, topic: Topic<unknown>): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const run = async <Row>(query: RawBuilder<Row>) => (await query.execute(transaction)).rows;
    // On SQLite every transaction already holds the write lock.
    if (dialect === 'postgres') await run(sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    await run(sql`create table if not exists riff_schema (topic text primary key, version integer not null)`);
    const [row] = await run(sql<{ version: number }>`select version from riff_schema where topic = ${topic.name}`);
    const found = row?.version ?? 0;
    const wanted = topic.migrations.length;
    if (found > wanted && !topic.ofFlow) throw newerRelease(topic, found);
    if (found >= wanted) return;
    for (const migration of topic.migrations.slice(found)) await migration(transaction, dialect);
    await run(sql`insert into riff_schema (topic, version) values (${topic.name}, ${wanted})
      on conflict (topic) do update set version = ${wanted}`);
  });
}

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
  throw new UserError('DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME or sqlite:PATH.');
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

/** PostgreSQL refuses a NUL in text, and SQLite cuts the text off there. One in a caller's words must lose nothing. */
const withoutNuls = (compiler: QueryCompiler): QueryCompiler => ({
  compileQuery(node, id) {
    const query = compiler.compileQuery(node, id);
    const storable = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value);
    return { ...query, parameters: query.parameters.map(storable) };
  },
});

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
        createQueryCompiler: () => withoutNuls(dialect.createQueryCompiler()),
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
