import { randomInt } from 'node:crypto';
import { defineTool, defineTopic, z } from 'riff-voice';

const report = z.object({ item: z.string(), travel_date: z.iso.date(), name: z.string(), phone_number: z.string() });

interface Tables {
  lost_reports: z.output<typeof report> & { id: string; call_id: string | null; reference: string };
}

export const lostReports = defineTopic<Tables>('lost_property', [
  (db) => {
    const table = db.schema.createTable('lost_reports').addColumn('id', 'text', (column) => column.primaryKey());
    const columns = ['call_id', 'reference', 'item', 'travel_date', 'name', 'phone_number'];
    return columns.reduce((built, name) => built.addColumn(name, 'text'), table).execute();
  },
]);

export const store_report = defineTool({
  input: z.object({ slots: report }),
  output: z.object({ reference: z.string() }),
  idempotent: true,
  async run({ slots }, { database, idempotencyKey: id, callId }) {
    // A second attempt changes nothing in the first one's row, and so reads back the same reference.
    return database
      .tables(lostReports)
      .insertInto('lost_reports')
      .values({ id, call_id: callId, reference: String(randomInt(100_000, 1_000_000)), ...slots })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ id }))
      .returning('reference')
      .executeTakeFirstOrThrow();
  },
});
