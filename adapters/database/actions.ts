import { type Expression, type ExpressionBuilder, type Kysely, type SqlBool, sql } from 'kysely';
import type {
  ActionChange,
  ActionEvent,
  ActionOpening,
  ActionStatus,
  ActionUpdate,
  ActionView,
} from '../../engine/actions/messages.js';
import { maskText } from '../../engine/sealed.js';
import { type ActionRow, type ActionTables, actionsTopic } from './action-tables.js';
import type { Database } from './topic.js';

export interface ActionQuery {
  view?: ActionView | undefined;
  id?: string;
  parentId?: string;
  callId?: string | undefined;
  flow?: string | undefined;
  search?: string | undefined;
}

/** A row without its request, which holds a whole plan. */
export type ListedRow = Omit<ActionRow, 'request'> & { retriable: SqlBool };

const UNFINISHED: ActionStatus[] = ['waiting', 'running', 'needs_staff'];
const CLOSED: ActionStatus[] = ['done', 'cancelled', 'resolved'];
const COLUMNS = [
  'id',
  'kind',
  'status',
  'title',
  'call_id',
  'flow',
  'caller',
  'parent_id',
  'about',
  'result',
  'error',
  'attempts',
  'workflow_id',
  'created_at',
  'updated_at',
  'deadline_at',
  'next_at',
] as const;

/** A question that ran out of time is overdue too, until someone deals with it. */
export const isOverdue = ({ kind, status, deadline_at }: ListedRow, now: number): boolean =>
  deadline_at !== null &&
  deadline_at < now &&
  (UNFINISHED.includes(status) || (kind === 'question' && status === 'failed'));

type Builder = ExpressionBuilder<ActionTables, 'actions'>;

function inView(eb: Builder, view: ActionView, now: number): Expression<SqlBool> {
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

/** PostgreSQL refuses a NUL in text, and one in a caller's words must not stop a promise from being recorded. */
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
  if (opening) {
    const row = { id, ...openingColumns(opening), status: change.status ?? 'waiting', attempts: 0, ...times };
    await db
      .insertInto('actions')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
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
  const columns = {
    ...(opening && openingColumns(opening)),
    ...changedColumns(change),
    attempts,
    updated_at: event.at,
  };
  await db.updateTable('actions').set(columns).where('id', '=', id).execute();
  return true;
}

/** The staff queue's rows. While an action runs, its workflow is their only writer. */
export function actionStore(database: Database) {
  const db = database.tables(actionsTopic);

  function matching({ view = 'all', id, parentId, callId, flow, search }: ActionQuery, now: number) {
    const exact = [id, parentId, callId, flow].map((text) => text?.replaceAll('\0', ' '));
    const query = db
      .selectFrom('actions')
      .where((eb) => inView(eb, view, now))
      .where((eb) => eb.and({ id: exact[0], parent_id: exact[1], call_id: exact[2], flow: exact[3] }));
    return search?.trim() ? query.where((eb) => mentions(eb, search.trim())) : query;
  }

  return {
    /** False if it was recorded before, or if the entry's status is not `only`. */
    record: (update: ActionUpdate, only?: ActionStatus): Promise<boolean> =>
      db.transaction().execute((transaction) => apply(transaction, update, only)),

    find: (
      query: ActionQuery,
      now: number,
      { limit, offset = 0 }: { limit: number; offset?: number },
    ): Promise<ListedRow[]> =>
      matching(query, now)
        .select(COLUMNS)
        .select((eb) => eb('request', 'is not', null).as('retriable'))
        .orderBy('created_at', 'desc')
        .orderBy('id', 'desc')
        .limit(limit)
        .offset(offset)
        .execute(),

    async count(view: ActionView, now: number): Promise<number> {
      const { total } = await matching({ view }, now)
        .select((eb) => eb.fn.countAll<number>().as('total'))
        .executeTakeFirstOrThrow();
      return total;
    },

    async events(id: string): Promise<ActionEvent[]> {
      const rows = await db
        .selectFrom('action_events')
        .select('body')
        .where('action_id', '=', id)
        .orderBy('position')
        .execute();
      return rows.map(({ body }) => JSON.parse(body));
    },

    async request(id: string): Promise<string | undefined> {
      return (
        (await db.selectFrom('actions').select('request').where('id', '=', id).executeTakeFirst())?.request ?? undefined
      );
    },

    /** The workflows that unfinished entries wait for. */
    async openWorkflows(): Promise<string[]> {
      const rows = await db
        .selectFrom('actions')
        .select('workflow_id')
        .distinct()
        .where('status', 'in', UNFINISHED)
        .execute();
      return rows.flatMap(({ workflow_id }) => workflow_id ?? []);
    },

    unfinishedOf: (workflowId: string): Promise<Pick<ActionRow, 'id' | 'status'>[]> =>
      db
        .selectFrom('actions')
        .select(['id', 'status'])
        .where('status', 'in', UNFINISHED)
        .where('workflow_id', '=', workflowId)
        .execute(),

    /** A failed entry counts, until a person has dealt with it. */
    async hasUnfinished(callId: string): Promise<boolean> {
      const open = db
        .selectFrom('actions')
        .select('id')
        .where('call_id', '=', callId)
        .where('status', 'not in', CLOSED);
      return (await open.limit(1).execute()).length > 0;
    },

    async deleteForCall(callId: string): Promise<void> {
      await db.deleteFrom('actions').where('call_id', '=', callId).execute();
    },
  };
}
