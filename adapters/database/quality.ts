import { type SelectQueryBuilder, sql } from 'kysely';
import { insertOnce } from './tables.js';
import { type Database, defineTopic } from './topic.js';

/** What is counted in each state of a call. A call's totals are their sums. */
export const COUNTS = [
  'visits',
  /** The caller hung up here, or the flow gave up on them here for good. */
  'left',
  /** Utterances, and whole keyed entries. */
  'turns',
  'no_matches',
  'no_inputs',
  'confirmations',
  'refusals',
  'picks',
  'went_back',
  'replies',
  'slow_replies',
  'delay_ms',
  'cost_usd',
] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

export interface CallQuality {
  completed: boolean;
  abandoned: boolean;
  states: Map<string, Counts>;
  /** What was said at a menu and matched nothing. */
  unmatched: { state: string; text: string }[];
}

export interface MeasuredCall {
  id: string;
  flow: string;
  version: string;
  started_at: number;
  simulated: boolean;
}

export interface QualityQuery {
  flow?: string;
  version?: string;
  simulated?: boolean;
  /** Epoch milliseconds, `[since, until)`. */
  since?: number;
  until?: number;
}

/** Sums over calls. Each judged call has two scores, and their difference shows the judge's own noise. */
export type Sums = Counts &
  Record<'calls' | 'completed' | 'abandoned' | 'simulated' | 'judged' | 'tone' | 'tone_gap_squared', number>;

interface Tables {
  quality_calls: Omit<MeasuredCall, 'simulated'> &
    Counts &
    Record<'simulated' | 'completed' | 'abandoned' | 'day', number> &
    Record<'tone_a' | 'tone_b', number | null>;
  quality_states: Counts & { call_id: string; state: string };
  quality_unmatched: { call_id: string; state: string; text: string };
}

const DAY_MS = 86_400_000;

const topic = defineTopic<Tables>('quality', [
  async (db) => {
    // Spelled out, because a migration must not change when COUNTS does.
    const counts =
      'visits left turns no_matches no_inputs confirmations refusals picks went_back replies slow_replies delay_ms cost_usd'.split(
        ' ',
      );
    const tables = {
      quality_calls: {
        text: ['id', 'flow', 'version'],
        bigint: ['started_at', 'day', 'simulated', 'completed', 'abandoned'],
        'double precision': [...counts, 'tone_a', 'tone_b'],
      },
      quality_states: { text: ['call_id', 'state'], bigint: [], 'double precision': counts },
      quality_unmatched: { text: ['call_id', 'state', 'text'], bigint: [], 'double precision': [] },
    };
    for (const [name, columns] of Object.entries(tables)) {
      let table = db.schema.createTable(name);
      for (const type of ['text', 'bigint', 'double precision'] as const)
        for (const column of columns[type]) table = table.addColumn(column, type);
      await table.execute();
    }
    await db.schema.createIndex('quality_calls_by_id').unique().on('quality_calls').column('id').execute();
    await db.schema.createIndex('quality_calls_by_time').on('quality_calls').columns(['flow', 'started_at']).execute();
    for (const name of ['quality_states', 'quality_unmatched'])
      await db.schema.createIndex(`${name}_by_call`).on(name).column('call_id').execute();
  },
]);

export const noCounts = () => Object.fromEntries(COUNTS.map((name) => [name, 0])) as Counts;

export function totalOf(parts: Iterable<Counts>): Counts {
  const total = noCounts();
  for (const part of parts) for (const name of COUNTS) total[name] += part[name];
  return total;
}

const summed = <Name extends string>(name: Name, value: ReturnType<typeof sql>) =>
  sql<number>`cast(coalesce(sum(${value}), 0) as double precision)`.as(name);
const countsIn = (table: string) => COUNTS.map((name) => summed(name, sql`${sql.ref(`${table}.${name}`)}`));
const CALL_SUMS = [
  summed('calls', sql`1`),
  summed('completed', sql`completed`),
  summed('abandoned', sql`abandoned`),
  summed('simulated', sql`simulated`),
  summed('judged', sql`case when tone_a is null then 0 else 1 end`),
  summed('tone', sql`(tone_a + tone_b) / 2`),
  summed('tone_gap_squared', sql`(tone_a - tone_b) * (tone_a - tone_b)`),
];

function matching<Db, Table extends keyof Db, Row>(select: SelectQueryBuilder<Db, Table, Row>, query: QualityQuery) {
  const { flow, version, simulated, since, until } = query;
  const conditions = [
    flow && sql`flow = ${flow}`,
    version && sql`version = ${version}`,
    simulated !== undefined && sql`simulated = ${Number(simulated)}`,
    since !== undefined && sql`started_at >= ${since}`,
    until !== undefined && sql`started_at < ${until}`,
  ].filter(Boolean);
  return conditions.length > 0 ? select.where(sql<boolean>`${sql.join(conditions, sql` and `)}`) : select;
}

export function qualityStore(database: Database) {
  const db = database.tables(topic);
  const calls = (query: QualityQuery) => matching(db.selectFrom('quality_calls'), query);
  const sums = (query: QualityQuery) => calls(query).select([...CALL_SUMS, ...countsIn('quality_calls')]);
  return {
    /** A call's trace never changes, so saving it again does nothing. */
    save: (call: MeasuredCall, { completed, abandoned, states, unmatched }: CallQuality) =>
      db.transaction().execute(async (trx) => {
        const flags = { simulated: Number(call.simulated), completed: Number(completed), abandoned: Number(abandoned) };
        const day = call.started_at - (call.started_at % DAY_MS);
        if (!(await insertOnce(trx, 'quality_calls', { ...call, ...flags, day, ...totalOf(states.values()) }))) return;
        const rows = [...states].map(([state, counts]) => ({ call_id: call.id, state, ...counts }));
        if (rows.length > 0) await trx.insertInto('quality_states').values(rows).execute();
        const said = unmatched.map((one) => ({ call_id: call.id, ...one }));
        if (said.length > 0) await trx.insertInto('quality_unmatched').values(said).execute();
      }),

    remove: (id: string) =>
      db.transaction().execute(async (trx) => {
        await trx.deleteFrom('quality_unmatched').where('call_id', '=', id).execute();
        await trx.deleteFrom('quality_states').where('call_id', '=', id).execute();
        await trx.deleteFrom('quality_calls').where('id', '=', id).execute();
      }),

    async saveTone(id: string, [tone_a, tone_b]: [number, number]): Promise<void> {
      await db.updateTable('quality_calls').set({ tone_a, tone_b }).where('id', '=', id).execute();
    },

    /** Newest first. */
    async unjudged(query: QualityQuery, limit: number): Promise<string[]> {
      const newest = calls(query).select('id').where('tone_a', 'is', null).orderBy('started_at', 'desc');
      return (await newest.limit(limit).execute()).map(({ id }) => id);
    },

    total: (query: QualityQuery) => sums(query).executeTakeFirstOrThrow(),

    byVersion: (query: QualityQuery) =>
      sums(query)
        .select(['flow', 'version'])
        .select(({ fn }) => [fn.min('started_at').as('first_at'), fn.max('started_at').as('last_at')])
        .groupBy(['flow', 'version'])
        .orderBy('first_at')
        .execute(),

    byDay: (query: QualityQuery) => sums(query).select('day').groupBy('day').orderBy('day').execute(),

    byState: (query: QualityQuery) =>
      calls(query)
        .innerJoin('quality_states', 'call_id', 'id')
        .select(['flow', 'state', summed('calls', sql`1`), ...countsIn('quality_states')])
        .groupBy(['flow', 'state'])
        .orderBy('flow')
        .orderBy('state')
        .execute(),

    unmatched: (query: QualityQuery, limit: number) =>
      calls(query)
        .innerJoin('quality_unmatched', 'call_id', 'id')
        .select(({ fn }) => ['flow', 'state', 'text', summed('calls', sql`1`), fn.max('call_id').as('example_call')])
        .groupBy(['flow', 'state', 'text'])
        .orderBy('calls', 'desc')
        .orderBy('text')
        .limit(limit)
        .execute(),
  };
}
