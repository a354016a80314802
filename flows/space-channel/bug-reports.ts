import { defineTool, defineTopic, z } from 'riff-voice';

interface Tables {
  bug_reports: { id: string; call_id: string | null; text: string; filed_at: number };
}

export const bugReports = defineTopic<Tables>('space_channel_bugs', [
  (db) =>
    db.schema
      .createTable('bug_reports')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('call_id', 'text')
      .addColumn('text', 'text', (column) => column.notNull())
      .addColumn('filed_at', 'bigint', (column) => column.notNull())
      .execute(),
]);

export const file_bug = defineTool({
  input: z.object({ text: z.string().min(1) }),
  output: z.object({ id: z.string() }),
  // The row's id is the idempotency key, so a second attempt finds the first one's row.
  idempotent: true,
  async run({ text }, { database, idempotencyKey: id, callId, now }) {
    await database
      .tables(bugReports)
      .insertInto('bug_reports')
      .values({ id, call_id: callId, text, filed_at: now() })
      .onConflict((conflict) => conflict.column('id').doNothing())
      .execute();
    return { id };
  },
});
