import type { ActionEventType, ActionKind, ActionStatus } from '../../engine/actions/messages.js';
import { defineTopic } from './topic.js';

export interface ActionRow {
  id: string;
  kind: ActionKind;
  status: ActionStatus;
  title: string;
  call_id: string;
  flow: string;
  caller: string | null;
  parent_id: string | null;
  /** JSON, as are `result`, `error` and `request`. */
  about: string;
  result: string | null;
  error: string | null;
  /** What a retry would start. Sensitive values in it stay sealed. */
  request: string | null;
  attempts: number;
  workflow_id: string | null;
  created_at: number;
  updated_at: number;
  deadline_at: number | null;
  next_at: number | null;
}

export interface ActionTables {
  actions: ActionRow;
  action_events: {
    action_id: string;
    event_key: string;
    position: number;
    type: ActionEventType;
    /** The whole event, as JSON. */
    body: string;
  };
}

export const actionsTopic = defineTopic<ActionTables>('actions', [
  async (db) => {
    const { schema } = db;
    await schema
      .createTable('actions')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('kind', 'text', (column) => column.notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .addColumn('title', 'text', (column) => column.notNull())
      .addColumn('call_id', 'text', (column) => column.notNull())
      .addColumn('flow', 'text', (column) => column.notNull())
      .addColumn('caller', 'text')
      .addColumn('parent_id', 'text')
      .addColumn('about', 'text', (column) => column.notNull())
      .addColumn('result', 'text')
      .addColumn('error', 'text')
      .addColumn('request', 'text')
      .addColumn('attempts', 'integer', (column) => column.notNull())
      .addColumn('workflow_id', 'text')
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addColumn('deadline_at', 'bigint')
      .addColumn('next_at', 'bigint')
      .execute();
    for (const column of ['status', 'call_id', 'parent_id', 'created_at']) {
      await schema.createIndex(`actions_by_${column}`).on('actions').column(column).execute();
    }
    await schema
      .createTable('action_events')
      .addColumn('action_id', 'text', (column) => column.notNull().references('actions.id').onDelete('cascade'))
      .addColumn('event_key', 'text', (column) => column.notNull())
      .addColumn('position', 'integer', (column) => column.notNull())
      .addColumn('type', 'text', (column) => column.notNull())
      .addColumn('body', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('action_events_key', ['action_id', 'event_key'])
      .execute();
  },
]);
