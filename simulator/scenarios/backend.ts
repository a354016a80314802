import { z } from 'zod';
import type { Database } from '../../adapters/database/topic.js';
import { importUserModule } from '../../adapters/tools/load.js';
import type { Adapter, OpenAdapter, Operation } from '../../adapters/tools/scenario-adapter.js';
import { messageOf, UserError } from '../../adapters/user-error.js';
import type { Scenario } from './file.js';

/** A line of `events.jsonl`. */
export interface BackendEvent extends Required<Operation> {
  seq: number;
  step: number;
  at: string;
  call_id: string | null;
  /** The request's idempotency key, the same on each retry. */
  operation_id: string | null;
}

/** Where the scenario is, for stamping what the backend does. */
export interface Moment {
  step: number;
  now: number;
  callId: string | null;
  requestKey: string | null;
}

const isAdapter = (value: unknown): value is Adapter =>
  typeof value === 'object' && value !== null && 'open' in value && typeof value.open === 'function';

/** With no adapter, tools talk to their own backends, on an empty database. */
export async function openBackend(
  scenario: Scenario,
  database: Database,
  moment: Moment,
): Promise<OpenAdapter & { events: BackendEvent[] }> {
  const events: BackendEvent[] = [];
  if (scenario.adapter === undefined) return { state: () => null, events };
  const exports = await importUserModule(scenario.adapter).catch((error: unknown) => {
    throw new UserError(
      `${scenario.file}: its adapter could not be loaded. ${messageOf(error).split('\nRequire stack')[0]}`,
    );
  });
  const adapter = exports.default;
  if (!isAdapter(adapter))
    throw new UserError(`${scenario.adapter} must have \`export default defineAdapter({ open })\`.`);
  const seed = (adapter.seed ?? z.unknown()).safeParse(scenario.seed);
  if (!seed.success)
    throw new UserError(`${scenario.file}: the adapter refuses its seed.\n${z.prettifyError(seed.error)}`);

  const record = ({ operation, object_id = null, details = null }: Operation) => {
    const { step, now, callId, requestKey } = moment;
    const stamp = {
      seq: events.length + 1,
      step,
      at: new Date(now).toISOString(),
      call_id: callId,
      operation_id: requestKey,
    };
    events.push({ ...stamp, operation, object_id, details: structuredClone(details) });
  };
  const open = await adapter.open({ seed: seed.data, database, now: () => moment.now, record });
  return { backends: open.backends, state: () => open.state(), arrange: open.arrange?.bind(open), events };
}
