import { defineBackend, defineTopic } from 'riff-voice';

export interface Appointment {
  /** The provider's phone number. */
  provider: string;
  day: string;
  time: string;
  /** The id of the call that asked for it. */
  booking: string;
  status: 'held' | 'confirmed';
}

const topic = defineTopic<{ care_appointments: Appointment }>('care_appointments', [
  (db) =>
    db.schema
      .createTable('care_appointments')
      .addColumn('provider', 'text', (column) => column.notNull())
      .addColumn('day', 'text', (column) => column.notNull())
      .addColumn('time', 'text', (column) => column.notNull())
      .addColumn('booking', 'text', (column) => column.notNull().unique())
      .addColumn('status', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('care_appointments_key', ['day', 'provider', 'time'])
      .execute(),
]);

/** The table's two keys make booking atomic: one booking to an appointment, and one appointment to a booking. */
export const appointments = defineBackend('appointments', ({ database }) => {
  const db = database.tables(topic);
  const of = (booking: string) =>
    db.selectFrom('care_appointments').selectAll().where('booking', '=', booking).executeTakeFirst();
  return {
    on: (day: string): Promise<Appointment[]> =>
      db.selectFrom('care_appointments').selectAll().where('day', '=', day).execute(),

    /** The first of `times` that is free, or the one that the booking has already. */
    async hold(booking: string, provider: string, day: string, times: string[]): Promise<string | null> {
      for (const time of times) {
        const row = { provider, day, time, booking, status: 'held' } as const;
        await db
          .insertInto('care_appointments')
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        const held = await of(booking);
        if (held) return held.provider === provider ? held.time : null;
      }
      return null;
    },

    /** False if the booking holds nothing. */
    async confirm(booking: string): Promise<boolean> {
      await db.updateTable('care_appointments').set({ status: 'confirmed' }).where('booking', '=', booking).execute();
      return (await of(booking)) !== undefined;
    },

    async release(booking: string, provider: string): Promise<void> {
      await db
        .deleteFrom('care_appointments')
        .where('booking', '=', booking)
        .where('provider', '=', provider)
        .where('status', '=', 'held')
        .execute();
    },
  };
});
