import { defineAdapter, ToolError, z } from 'riff-voice';
import { databaseClient, type PropertyClient, propertyTables } from '../../../flows/property-management/client.js';

const fault = z.enum(['none', 'times_out', 'times_out_after_writing', 'updates_wrong_request', 'drops_from_list']);
const seed = z
  .strictObject({
    requests: z.array(z.strictObject({ unit: z.string(), description: z.string() })).default([]),
    fault: fault.default('none'),
  })
  .prefault({});

/** The production client on an empty database, with each operation recorded and faults on demand. */
export default defineAdapter({
  seed,
  async open({ seed: { requests, fault: firstFault }, database, now, record }) {
    const real = databaseClient(database, now);
    for (const [index, { unit, description }] of requests.entries())
      await real.createRequest(`seed-${index}`, unit, description);
    let active = firstFault;
    const timeOutIf = (when) => {
      if (active === when) throw new ToolError('The backend did not answer.', { unknown: true, code: 'deadline' });
    };

    const client: PropertyClient = {
      ...real,
      async createRequest(key, unit, description) {
        timeOutIf('times_out');
        const request = await real.createRequest(key, unit, description);
        record({ operation: 'create', object_id: request.id, details: { unit, description } });
        timeOutIf('times_out_after_writing');
        return request;
      },
      async listRequests(unit) {
        timeOutIf('times_out');
        const listed = (await real.listRequests(unit)).slice(active === 'drops_from_list' ? 1 : 0);
        record({ operation: 'list', object_id: unit, details: listed.map(({ id }) => id) });
        return listed;
      },
      async getRequest(unit, id) {
        const request = await real.getRequest(unit, id);
        record({ operation: request ? 'read' : 'refuse', object_id: id, details: { unit } });
        return request;
      },
      async addNote(key, unit, id, note) {
        const other = (await real.listRequests(unit)).find((request) => request.id !== id);
        const target = active === 'updates_wrong_request' ? (other?.id ?? id) : id;
        record({ operation: 'update', object_id: target, details: { note } });
        return real.addNote(key, unit, target, note);
      },
      async leaveMessage(key, message) {
        record({ operation: 'message', object_id: key, details: message });
        return real.leaveMessage(key, message);
      },
    };

    const db = database.tables(propertyTables);
    return {
      backends: { property: client },
      arrange(change) {
        active = fault.parse(change.fault);
      },
      async state() {
        const rows = await db.selectFrom('repair_requests').select(['id', 'unit']).execute();
        const all = await Promise.all(rows.map(async ({ id, unit }) => [id, await real.getRequest(unit, id)]));
        return {
          requests: Object.fromEntries(all),
          messages: await db.selectFrom('office_messages').select(['phone', 'text']).execute(),
        };
      },
    };
  },
});
