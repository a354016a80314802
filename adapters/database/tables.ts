import { type InsertObject, type Kysely, sql, type Transaction } from 'kysely';
import { defineTopic, type Topic } from './topic.js';

/** Each column's SQL, by table. */
type Schema = Record<string, Record<string, `${'text' | 'integer' | 'bigint' | 'double precision'}${string}`>>;

/** A column that holds one of these words. */
export type TextOf<Word> = 'text not null' & { word: Word };

type Value<Column> = Column extends { word: infer Word }
  ? Word
  :
      | (Column extends `text${string}` ? string : number)
      | (Column extends `${string} ${'not null' | 'primary key'}${string}` ? never : null);

export type Row<Columns> = { -readonly [Name in keyof Columns]: Value<Columns[Name]> };

interface Constraints {
  /** Primary keys of several columns, by table. */
  keys?: Record<string, string>;
  /** By name, each as `table (columns)`. */
  indexes?: Record<string, string>;
}

/** A topic as it was first released, which must not change. A later one appends to its `migrations`. */
export function topicOf<const Tables extends Schema>(
  name: string,
  tables: Tables,
  { keys = {}, indexes = {} }: Constraints = {},
): Topic<{ [Table in keyof Tables]: Row<Tables[Table]> }> {
  async function create(db: Kysely<unknown>): Promise<void> {
    for (const [table, columns] of Object.entries(tables)) {
      const parts = Object.entries(columns).map(([column, type]) => `"${column}" ${type}`);
      if (keys[table]) parts.push(`constraint ${table}_key primary key (${keys[table]})`);
      await sql.raw(`create table ${table} (${parts.join(', ')})`).execute(db);
    }
    for (const [index, on] of Object.entries(indexes)) await sql.raw(`create index ${index} on ${on}`).execute(db);
  }
  return defineTopic(name, [create]);
}

/** False if the table has a row with one of its keys, which then stays as it is. */
export async function insertOnce<DB, T extends keyof DB & string>(
  db: Kysely<DB> | Transaction<DB>,
  table: T,
  row: InsertObject<DB, T>,
) {
  const insert = db.insertInto(table).values(row);
  const result = await insert.onConflict((conflict) => conflict.doNothing()).executeTakeFirstOrThrow();
  return Boolean(result.numInsertedOrUpdatedRows);
}

/** Inserts a row, or replaces the one that has its `key`. */
export async function upsert<DB, T extends keyof DB & string>(
  db: Kysely<DB>,
  table: T,
  key: keyof DB[T] & string,
  row: InsertObject<DB, T>,
): Promise<void> {
  const insert = db.insertInto(table).values(row);
  await insert.onConflict((conflict) => conflict.column(key).doUpdateSet(row as never)).execute();
}
