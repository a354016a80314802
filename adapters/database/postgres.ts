import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';

/** A stopped database must fail a query rather than hang it; whoever asked retries. */
const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 60_000;

export function postgresDialect(url: string): Dialect {
  const types = new pg.TypeOverrides();
  // Times and counts fit a double, and SQLite gives them as numbers.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
  });
  // Unheard, a dropped connection would end the process. The pool replaces it, and a query in flight gets the error.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
