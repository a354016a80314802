import { sql } from 'kysely';
import { insertOnce, type Row, topicOf, upsert } from './tables.js';
import type { Database } from './topic.js';

const COLUMNS = {
  id: 'text primary key',
  flow: 'text not null',
  version: 'text not null',
  direction: 'text not null',
  transport: 'text not null',
  from: 'text',
  to: 'text',
  started_at: 'bigint not null',
  /** Null, like the outcome, until the call is archived. */
  ended_at: 'bigint',
  outcome: 'text',
  last_state: 'text',
  diagnoses: 'text not null',
  simulated: 'integer not null',
  search: 'text not null',
} as const;

const indexes = {
  calls_by_time: 'calls (started_at, id)',
  calls_by_flow_time: 'calls (flow, started_at, id)',
  calls_by_outcome_time: 'calls (outcome, started_at, id)',
  calls_by_from_time: 'calls ("from", started_at, id)',
  calls_by_to_time: 'calls ("to", started_at, id)',
};

const topic = topicOf('calls', { calls: COLUMNS }, { indexes });

type Stored = Row<typeof COLUMNS>;

/** One line of the list of calls. The archive holds everything else. */
export interface CallRow extends Omit<Stored, 'diagnoses' | 'simulated' | 'search'> {
  /** The debugger's codes. */
  diagnoses: string[];
  simulated: boolean;
}

export interface CallQuery {
  /** Every word must occur in the id, flow, outcome, numbers, states, diagnoses or the caller's words. */
  search?: string;
  flow?: string;
  version?: string;
  outcome?: string;
  /** `from` or `to`. */
  number?: string;
  live?: boolean;
  diagnosed?: boolean;
  simulated?: boolean;
  startedBefore?: number;
  startedSince?: number;
  /** The `next` of the page before. */
  after?: string;
  limit?: number;
}

const MAX_PAGE = 1000;
const MAX_SEARCH_WORDS = 8;
/** Of a call's own words, so that searching a large table stays quick. */
const MAX_SEARCH_CHARS = 1500;

function toStored(row: CallRow, words: string[]): Stored {
  const { id, flow, outcome, from, to, diagnoses, simulated } = row;
  const own = [...new Set(words)].join(' ').replaceAll('\0', '').slice(0, MAX_SEARCH_CHARS);
  const search = [id, flow, outcome, from, to, ...diagnoses, own].join(' ').toLowerCase();
  return { ...row, diagnoses: diagnoses.join(' '), simulated: Number(simulated), search };
}

const toRow = ({ search: _search, diagnoses, simulated, ...rest }: Stored): CallRow => ({
  ...rest,
  diagnoses: diagnoses ? diagnoses.split(' ') : [],
  simulated: simulated === 1,
});

/** A phone number is stored in E.164, and is looked for however it is punctuated. */
const searchWords = (search: string): string[] =>
  (/^[\d\s()+.-]{7,}$/.test(search)
    ? [search.replace(/\D/g, '').replace(/^0+/, '')]
    : search.toLowerCase().replaceAll('\0', '').split(/\s+/)
  )
    .filter(Boolean)
    .slice(0, MAX_SEARCH_WORDS);

export function callStore(database: Database) {
  const db = database.tables(topic);
  return {
    /** Never undoes `save`, which may have come first. */
    add: (row: CallRow) => insertOnce(db, 'calls', toStored(row, [])),

    /** `words` are what else the call can be found by. */
    save: (row: CallRow, words: string[] = []) => upsert(db, 'calls', 'id', toStored(row, words)),

    async get(id: string): Promise<CallRow | undefined> {
      const stored = await db.selectFrom('calls').selectAll().where('id', '=', id).executeTakeFirst();
      return stored && toRow(stored);
    },

    /** Newest first. `next` is null on the last page. */
    async list(query: CallQuery = {}): Promise<{ calls: CallRow[]; next: string | null }> {
      const { number, live, diagnosed, simulated, startedBefore, startedSince, after } = query;
      const limit = Math.min(query.limit ?? 50, MAX_PAGE);
      let select = db.selectFrom('calls').selectAll().orderBy('started_at', 'desc').orderBy('id', 'desc');
      for (const column of ['flow', 'version', 'outcome'] as const) {
        const value = query[column];
        if (value) select = select.where(column, '=', value);
      }
      for (const word of searchWords(query.search ?? '')) {
        select = select.where(sql<boolean>`search like ${`%${word.replace(/[!%_]/g, '!$&')}%`} escape '!'`);
      }
      if (number) select = select.where((where) => where('from', '=', number).or('to', '=', number));
      if (live !== undefined) select = select.where('outcome', live ? 'is' : 'is not', null);
      if (diagnosed !== undefined) select = select.where('diagnoses', diagnosed ? '!=' : '=', '');
      if (simulated !== undefined) select = select.where('simulated', '=', Number(simulated));
      if (startedBefore !== undefined) select = select.where('started_at', '<', startedBefore);
      if (startedSince !== undefined) select = select.where('started_at', '>=', startedSince);
      const [, at, id] = /^(\d{1,15})\.(.+)$/.exec(after ?? '') ?? [];
      if (id) select = select.where(sql<boolean>`(started_at, id) < (${Number(at)}, ${id})`);
      const found = await select.limit(limit + 1).execute();
      const last = found.length > limit ? found[limit - 1] : undefined;
      return { calls: found.slice(0, limit).map(toRow), next: last ? `${last.started_at}.${last.id}` : null };
    },

    /** The outcome of each of these that is listed, by id. */
    async outcomes(ids: string[]): Promise<Map<string, string | null>> {
      const rows = await db.selectFrom('calls').select(['id', 'outcome']).where('id', 'in', ids).execute();
      return new Map(rows.map(({ id, outcome }) => [id, outcome]));
    },

    async remove(id: string): Promise<void> {
      await db.deleteFrom('calls').where('id', '=', id).execute();
    },
  };
}

/** Every call that matches, newest first, however many pages that takes. */
export async function* everyCall(database: Database, query: CallQuery = {}): AsyncGenerator<CallRow> {
  let after: string | undefined;
  do {
    const page = await callStore(database).list({ ...query, after, limit: MAX_PAGE });
    yield* page.calls;
    after = page.next ?? undefined;
  } while (after);
}
