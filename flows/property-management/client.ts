import type { InsertObject } from 'kysely';
import { type Database, defineBackend, defineTopic } from 'riff-voice';

export interface Tenant {
  unit: string;
  phone: string;
}

export interface RepairRequest {
  id: number;
  unit: string;
  description: string;
  status: string;
  notes: string[];
}

/** All that the line asks of the office's system. Every request is reached through its unit, so none can cross tenants. */
export interface PropertyClient {
  tenantByPhone(phone: string): Promise<Tenant | undefined>;
  tenantByUnit(unit: string): Promise<Tenant | undefined>;
  /** Each write takes a key. Given the same key again, it writes nothing more. */
  createRequest(key: string, unit: string, description: string): Promise<RepairRequest>;
  listRequests(unit: string): Promise<RepairRequest[]>;
  getRequest(unit: string, id: number): Promise<RepairRequest | undefined>;
  addNote(key: string, unit: string, id: number, note: string): Promise<RepairRequest | undefined>;
  leaveMessage(key: string, message: { phone: string | null; text: string }): Promise<void>;
}

interface Tables {
  tenants: Tenant;
  repair_requests: Omit<RepairRequest, 'notes'> & { key: string };
  repair_notes: { key: string; request_id: number; note: string; added_at: number };
  office_messages: { key: string; phone: string | null; text: string; left_at: number };
}

const FIRST_REQUEST_ID = 101;
/** Two callers can take the same next number at once. The loser takes the one after. */
const MAX_NUMBERING_TRIES = 20;

export const propertyTables = defineTopic<Tables>('property_management', [
  async (db) => {
    const keyed = (name: string) =>
      db.schema.createTable(name).addColumn('key', 'text', (column) => column.primaryKey());
    await db.schema
      .createTable('tenants')
      .addColumn('unit', 'text', (column) => column.primaryKey())
      .addColumn('phone', 'text', (column) => column.notNull())
      .execute();
    await keyed('repair_requests')
      .addColumn('id', 'integer', (column) => column.notNull().unique())
      .addColumn('unit', 'text', (column) => column.notNull())
      .addColumn('description', 'text', (column) => column.notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .execute();
    await keyed('repair_notes')
      .addColumn('request_id', 'integer')
      .addColumn('note', 'text')
      .addColumn('added_at', 'bigint')
      .execute();
    await keyed('office_messages')
      .addColumn('phone', 'text')
      .addColumn('text', 'text')
      .addColumn('left_at', 'bigint')
      .execute();
    // Two sample tenants on numbers reserved for fiction, so that the line can be tried at once.
    const samples = [
      { unit: '101', phone: '+12025550142' },
      { unit: '202', phone: '+12025550143' },
    ];
    await db.withTables<Pick<Tables, 'tenants'>>().insertInto('tenants').values(samples).execute();
  },
]);

export function databaseClient(database: Database, now: () => number): PropertyClient {
  const db = database.tables(propertyTables);
  /** A row whose key is there already is left as it is. */
  const insertOnce = <Name extends keyof Tables>(table: Name, row: InsertObject<Tables, Name>) =>
    db
      .insertInto(table)
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  const requestsOf = (unit: string) =>
    db
      .selectFrom('repair_requests')
      .select(['id', 'unit', 'description', 'status'])
      .where('unit', '=', unit)
      .orderBy('id');

  async function withNotes(request: Omit<RepairRequest, 'notes'>): Promise<RepairRequest> {
    const rows = await db
      .selectFrom('repair_notes')
      .select('note')
      .where('request_id', '=', request.id)
      .orderBy('added_at')
      .execute();
    return { ...request, notes: rows.map(({ note }) => note) };
  }

  async function getRequest(unit: string, id: number) {
    const request = await requestsOf(unit).where('id', '=', id).executeTakeFirst();
    return request && withNotes(request);
  }

  return {
    tenantByPhone: (phone) => db.selectFrom('tenants').selectAll().where('phone', '=', phone).executeTakeFirst(),
    tenantByUnit: (unit) => db.selectFrom('tenants').selectAll().where('unit', '=', unit).executeTakeFirst(),
    getRequest,
    listRequests: async (unit) =>
      Promise.all((await requestsOf(unit).where('status', '!=', 'closed').execute()).map(withNotes)),

    async createRequest(key, unit, description) {
      for (let tries = 0; tries < MAX_NUMBERING_TRIES; tries++) {
        const last = await db
          .selectFrom('repair_requests')
          .select('id')
          .orderBy('id', 'desc')
          .limit(1)
          .executeTakeFirst();
        const row = { key, id: last ? last.id + 1 : FIRST_REQUEST_ID, unit, description, status: 'open' };
        await insertOnce('repair_requests', row);
        const made = await requestsOf(unit).where('key', '=', key).executeTakeFirst();
        if (made) return withNotes(made);
      }
      throw new Error('Too many requests are being made at once.');
    },

    async addNote(key, unit, id, note) {
      if (!(await getRequest(unit, id))) return undefined;
      await insertOnce('repair_notes', { key, request_id: id, note, added_at: now() });
      return getRequest(unit, id);
    },

    async leaveMessage(key, message) {
      await insertOnce('office_messages', { key, ...message, left_at: now() });
    },
  };
}

export const property = defineBackend('property', ({ database, now }) => databaseClient(database, now));
