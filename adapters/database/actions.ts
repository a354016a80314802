import { type Expression, type ExpressionBuilder, type Kysely, type SqlBool, sql } from 'kysely';
import type {
  ActionChange,
  ActionEvent,
  ActionKind,
  ActionOpening,
  ActionRequest,
  ActionStatus,
  ActionUpdate,
  ActionView,
} from '../../engine/actions/messages.js';
import { maskText } from '../../engine/sealed.js';
import { insertOnce, type Row, type TextOf, topicOf } from './tables.js';
import type { Database } from './topic.js';

/** `about`, `result` and `error` are JSON. */
const LISTED = {
  id: 'text primary key',
  kind: 'text not null' as TextOf<ActionKind>,
  status: 'text not null' as TextOf<ActionStatus>,
  title: 'text not null',
  call_id: 'text not null',
  flow: 'text not null',
  caller: 'text',
  parent_id: 'text',
  about: 'text not null',
  result: 'text',
  error: 'text',
  attempts: 'integer not null',
  workflow_id: 'text',
  created_at: 'bigint not null',
  updated_at: 'bigint not null',
  deadline_at: 'bigint',
  next_at: 'bigint',
} as const;

const INDEXED = ['status', 'call_id', 'parent_id', 'created_at'];

const topic = topicOf(
  'actions',
  {
    // `request` is what a retry would start, as JSON. Sensitive values in it stay sealed.
    actions: { ...LISTED, request: 'text' },
    action_events: {
      action_id: 'text not null references actions (id) on delete cascade',
      event_key: 'text not null',
      position: 'integer not null',
      type: 'text not null',
      // The whole event, as JSON.
      body: 'text not null',
    },
  },
  {
    keys: { action_events: 'action_id, event_key' },
    indexes: Object.fromEntries(INDEXED.map((column) => [`actions_by_${column}`, `actions (${column})`])),
  },
);

type ActionTables = NonNullable<typeof topic.rows>;

export interface ActionQuery {
  view?: ActionView | undefined;
  id?: string;
  parentId?: string;
  callId?: string | undefined;
  flow?: string | undefined;
  /** Part of a title, a caller's number or an id. */
  search?: string | undefined;
}

/** A row without its request, which holds a whole plan. */
export type ListedRow = Row<typeof LISTED> & { retriable: SqlBool; overdue: SqlBool | null };

const UNFINISHED: ActionStatus[] = ['waiting', 'running', 'needs_staff'];
export const CLOSED: ActionStatus[] = ['done', 'cancelled', 'resolved'];

type Builder = ExpressionBuilder<ActionTables, 'actions'>;

function inView(eb: Builder, view: ActionView, now: number): Expression<SqlBool> {
  // A question that ran out of time is overdue too, until someone deals with it.
  const open = eb('status', 'in', UNFINISHED).or(eb('kind', '=', 'question').and('status', '=', 'failed'));
  const overdue = eb.and([eb('deadline_at', '<', now), open]);
  if (view === 'all') return eb.and([]);
  if (view === 'overdue') return overdue;
  return view === 'attention'
    ? eb.or([eb('status', 'in', ['needs_staff', 'failed']), overdue])
    : eb('status', '=', view);
}

function mentions(eb: Builder, text: string): Expression<SqlBool> {
  // People type a number with its punctuation, and it is stored without.
  const sought = /^[\d\s()+.-]{7,}$/.test(text) ? [text, text.replace(/\D/g, '') || text] : [text];
  const columns = ['id', 'title', 'caller', 'about'] as const;
  const patterns = sought.map((part) => `%${storable(part).replace(/[!%_]/g, '!$&')}%`);
  return eb.or(
    columns.flatMap((column) =>
      patterns.map((pattern) => sql<SqlBool>`lower(${sql.ref(column)}) like lower(${pattern}) escape '!'`),
    ),
  );
}

const storable = (text: string) => maskText(text).replaceAll('\0', '');
const masked = (value: unknown) => (value === null ? null : maskText(JSON.stringify(value)));

function openingColumns({ kind, title, callId, flow, caller, parentId, ...about }: ActionOpening) {
  const who = { call_id: callId, flow, caller: caller && storable(caller), parent_id: parentId };
  return { kind, title: storable(title), ...who, about: maskText(JSON.stringify(about)) };
}

/** Columns left undefined are left alone. */
const changedColumns = ({ status, result, error, request, deadlineAt, nextAt, workflowId }: ActionChange) => ({
  status,
  result: result === undefined ? undefined : masked(result),
  error: error === undefined ? undefined : masked(error),
  request: request && JSON.stringify(request),
  deadline_at: deadlineAt,
  next_at: nextAt,
  workflow_id: workflowId,
});

const countsAsAttempt = ({ type }: ActionEvent) => type === 'started' || type === 'attempt';

async function apply(
  db: Kysely<ActionTables>,
  { id, key, event, opening, change = {} }: ActionUpdate,
  only?: ActionStatus,
): Promise<boolean> {
  const times = { created_at: event.at, updated_at: event.at };
  const opened = opening && openingColumns(opening);
  if (opened)
    await insertOnce(db, 'actions', { id, ...opened, status: change.status ?? 'waiting', attempts: 0, ...times });
  // This write locks the row, so that two records of one action take turns.
  const row = await db
    .updateTable('actions')
    .set({ id })
    .where('id', '=', id)
    .returning(['status', 'attempts'])
    .executeTakeFirst();
  // With no row, the caller was erased meanwhile.
  if (!row || (only && row.status !== only)) return false;
  const earlier = await db.selectFrom('action_events').select('event_key').where('action_id', '=', id).execute();
  if (earlier.some(({ event_key }) => event_key === key)) return false;
  const body = maskText(JSON.stringify(event));
  await db
    .insertInto('action_events')
    .values({ action_id: id, event_key: key, position: earlier.length, type: event.type, body })
    .execute();
  const attempts = row.attempts + Number(countsAsAttempt(event));
  const columns = { ...opened, ...changedColumns(change), attempts, updated_at: event.at };
  await db.updateTable('actions').set(columns).where('id', '=', id).execute();
  return true;
}

/** The staff queue's rows. While an action runs, its workflow is their only writer. */
export function actionStore(database: Database) {
  const db = database.tables(topic);
  const unfinished = db.selectFrom('actions').where('status', 'in', UNFINISHED);

  function matching({ view = 'all', id, parentId, callId, flow, search }: ActionQuery, now: number) {
    const query = db
      .selectFrom('actions')
      .where((eb) => inView(eb, view, now))
      .where((eb) => eb.and({ id, parent_id: parentId, call_id: callId, flow }));
    return search?.trim() ? query.where((eb) => mentions(eb, search.trim())) : query;
  }

  return {
    /** False if it was recorded before, or if the entry's status is not `only`. */
    record: (update: ActionUpdate, only?: ActionStatus): Promise<boolean> =>
      db.transaction().execute((transaction) => apply(transaction, update, only)),

    find: (query: ActionQuery, now: number, page: { limit: number; offset?: number }): Promise<ListedRow[]> =>
      matching(query, now)
        .select(Object.keys(LISTED) as (keyof typeof LISTED)[])
        .select((eb) => eb('request', 'is not', null).as('retriable'))
        .select((eb) => eb.parens(inView(eb, 'overdue', now)).as('overdue'))
        .orderBy('created_at', 'desc')
        .orderBy('id', 'desc')
        .limit(page.limit)
        .offset(page.offset ?? 0)
        .execute(),

    async count(view: ActionView, now: number): Promise<number> {
      const { total } = await matching({ view }, now)
        .select((eb) => eb.fn.countAll<number>().as('total'))
        .executeTakeFirstOrThrow();
      return total;
    },

    async events(id: string): Promise<ActionEvent[]> {
      const events = db.selectFrom('action_events').select('body').where('action_id', '=', id);
      return (await events.orderBy('position').execute()).map(({ body }) => JSON.parse(body));
    },

    /** What a retry would start. */
    async request(id: string): Promise<ActionRequest | null> {
      const row = await db.selectFrom('actions').select('request').where('id', '=', id).executeTakeFirst();
      return JSON.parse(row?.request ?? 'null');
    },

    /** The workflows that unfinished entries wait for. */
    openWorkflows: async (): Promise<string[]> =>
      (await unfinished.select('workflow_id').distinct().execute()).flatMap(({ workflow_id }) => workflow_id ?? []),

    unfinishedOf: (workflowId: string) =>
      unfinished.select(['id', 'status']).where('workflow_id', '=', workflowId).execute(),

    /** Of any of these calls. A failed entry counts, until a person has dealt with it. */
    async hasUnfinished(callIds: string[]): Promise<boolean> {
      const open = db.selectFrom('actions').select('id').where('status', 'not in', CLOSED);
      return (await open.where('call_id', 'in', callIds).limit(1).execute()).length > 0;
    },

    async deleteForCall(callId: string): Promise<void> {
      await db.deleteFrom('actions').where('call_id', '=', callId).execute();
    },
  };
}
