import { type Kysely, sql } from 'kysely';
import type { DialectName, Topic } from './topic.js';

/** Any number, as long as every process uses the same: "riff" in ASCII. */
const MIGRATION_LOCK = 0x72696666;

export class NewerDatabaseError extends Error {
  constructor(topic: Topic<unknown>, found: number) {
    super(
      `The database was written by a newer release: its "${topic.name}" tables are at version ${found}, and this ` +
        `release knows version ${topic.migrations.length}. Upgrade, or use another database. Nothing was changed.`,
    );
  }
}

/** Brings a topic up to date, all or nothing. Processes that start together take turns. */
export function migrate(db: Kysely<unknown>, dialect: DialectName, topic: Topic<unknown>): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    // On SQLite every transaction already holds the write lock.
    if (dialect === 'postgres') await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
    await sql`create table if not exists riff_schema (topic text primary key, version integer not null)`.execute(
      transaction,
    );
    const { rows } = await sql<{
      version: number;
    }>`select version from riff_schema where topic = ${topic.name}`.execute(transaction);
    const found = rows[0]?.version ?? 0;
    const wanted = topic.migrations.length;
    if (found > wanted && !topic.ofFlow) throw new NewerDatabaseError(topic, found);
    if (found >= wanted) return;
    for (const migration of topic.migrations.slice(found)) await migration(transaction, dialect);
    await sql`insert into riff_schema (topic, version) values (${topic.name}, ${wanted})
      on conflict (topic) do update set version = ${wanted}`.execute(transaction);
  });
}
