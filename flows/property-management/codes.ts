import { randomInt } from 'node:crypto';
import { defineTool, defineTopic, z } from 'riff-voice';
import { property } from './client.js';

const CODE_LASTS_MS = 10 * 60_000;
/** For one unit, in the time that a code lasts. It stops guessing, and stops a stranger from flooding a tenant with texts. */
const MAX_CODES = 3;

const codes = defineTopic<{
  tenant_codes: { key: string; unit: string; call_id: string | null; code: string; sent_at: number };
}>('tenant_codes', [
  (db) =>
    db.schema
      .createTable('tenant_codes')
      .addColumn('key', 'text', (column) => column.primaryKey())
      .addColumn('unit', 'text', (column) => column.notNull())
      .addColumn('call_id', 'text')
      .addColumn('code', 'text', (column) => column.notNull())
      .addColumn('sent_at', 'bigint', (column) => column.notNull())
      .execute(),
]);

export const issue_code = defineTool({
  description:
    "A code to text to the unit's phone. It is good only on the call that asked for it, since it stands in that call's trace.",
  input: z.object({ unit: z.string() }),
  output: z.object({ phone: z.string(), code: z.string() }).nullable(),
  idempotent: true,
  async run({ unit }, { use, database, idempotencyKey: key, callId, now }) {
    const tenant = await use(property).tenantByUnit(unit);
    if (!tenant) return null;
    const db = database.tables(codes);
    await db
      .deleteFrom('tenant_codes')
      .where('sent_at', '<', now() - CODE_LASTS_MS)
      .execute();
    const recent = await db.selectFrom('tenant_codes').selectAll().where('unit', '=', unit).execute();
    const issued = recent.find((row) => row.key === key);
    if (issued || recent.length >= MAX_CODES) return issued ? { phone: tenant.phone, code: issued.code } : null;
    const code = String(randomInt(1_000_000)).padStart(6, '0');
    await db.insertInto('tenant_codes').values({ key, unit, call_id: callId, code, sent_at: now() }).execute();
    return { phone: tenant.phone, code };
  },
});

export const check_code = defineTool({
  input: z.object({ unit: z.string(), code: z.string() }),
  output: z.boolean(),
  idempotent: true,
  async run({ unit, code }, { database, callId, now }) {
    const sent = await database.tables(codes).selectFrom('tenant_codes').selectAll().where('unit', '=', unit).execute();
    return sent.some((row) => row.code === code && row.call_id === callId && row.sent_at >= now() - CODE_LASTS_MS);
  },
});
