import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { Mutex } from 'async-mutex';
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SelectQueryNode,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import Libsql from 'libsql';
import { retry } from '../retry.js';
import { explained } from './sqlite-damage.js';

/** Writes take milliseconds, so a lock held this long means that another process is stuck. */
const LOCK_WAIT_MS = 30_000;
const LOCK_RETRY_MS = 10;

const isLocked = (error: unknown) => error instanceof Libsql.SqliteError && error.code.startsWith('SQLITE_BUSY');

/** libsql aborts the whole process on a value that it cannot bind. */
function bindable(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === 'boolean') return Number(value);
  if (['string', 'number', 'bigint'].includes(typeof value) || Buffer.isBuffer(value)) return value;
  throw new TypeError(
    'A column takes text, a number, bytes or null. Store an object as JSON text, a time as a number.',
  );
}

/**
 * One connection, used by one caller at a time. Kysely's own driver waits for another process's lock with the event
 * loop blocked, and begins transactions that fail when they turn from reading to writing; this one does neither.
 */
class SqliteFile implements Driver, DatabaseConnection {
  private readonly file: Libsql.Database;
  private readonly mutex = new Mutex();

  constructor(private readonly path: string) {
    if (path !== ':memory:') mkdirSync(dirname(path), { recursive: true });
    this.file = new Libsql(path, { timeout: 0 });
  }

  async init() {
    await this.whenUnlocked(() => this.file.exec('pragma journal_mode = wal'));
    // Without secure_delete, an erased caller's rows would stay readable in the file's free pages.
    this.file.exec('pragma synchronous = normal; pragma foreign_keys = on; pragma secure_delete = on');
  }

  async acquireConnection() {
    await this.mutex.acquire();
    if (this.file.open) return this;
    this.mutex.release();
    throw new Error('The database is closed.');
  }

  async releaseConnection() {
    this.mutex.release();
  }

  async beginTransaction() {
    await this.whenUnlocked(() => this.file.exec('begin immediate'));
  }

  async commitTransaction() {
    await this.whenUnlocked(() => this.file.exec('commit'));
  }

  async rollbackTransaction() {
    if (this.file.inTransaction) this.file.exec('rollback');
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    const reads = SelectQueryNode.is(query.query) || /^\s*(select|pragma|vacuum)\b/i.test(query.sql);
    if (reads || this.file.inTransaction) return this.whenUnlocked(() => this.run(query));
    // A prepared write that meets a lock stays open in libsql and blocks later commits, so take the lock first.
    await this.beginTransaction();
    try {
      const result = this.run<Row>(query);
      await this.commitTransaction();
      return result;
    } finally {
      await this.rollbackTransaction();
    }
  }

  async *streamQuery<Row>(query: CompiledQuery) {
    yield await this.executeQuery<Row>(query);
  }

  async destroy() {
    await this.acquireConnection();
    this.file.close();
    this.mutex.release();
  }

  private run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const statement = this.file.prepare(sql);
    const values = parameters.map(bindable);
    if (statement.columns().length > 0) return { rows: statement.all(values) as Row[] };
    const { changes, lastInsertRowid } = statement.run(values);
    return { rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid) };
  }

  private whenUnlocked<T>(work: () => T): Promise<T> {
    // Each waiter has its own beat, so that two do not keep meeting.
    const waiting = { everyMs: LOCK_RETRY_MS * Math.random(), timeoutMs: LOCK_WAIT_MS, when: isLocked };
    return retry(work, waiting).catch((error: unknown) => Promise.reject(explained(error, this.path)));
  }
}

export const sqliteDialect = (path: string): Dialect => ({
  createDriver: () => new SqliteFile(path),
  createAdapter: () => new SqliteAdapter(),
  createQueryCompiler: () => new SqliteQueryCompiler(),
  createIntrospector: (db) => new SqliteIntrospector(db),
});
