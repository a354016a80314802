import { Client, Connection, type ConnectionOptions } from '@temporalio/client';
import proto from '@temporalio/proto';
import { retry } from '../retry.js';
import { dataConverterFor } from './codec.js';
import type { ValueStore } from './large-values.js';
import type { TemporalSettings } from './settings.js';
import { within } from './workflows.js';

/** A server that restarts is found again within a second, where gRPC would back off for up to two minutes. */
const RECONNECT = { 'grpc.initial_reconnect_backoff_ms': 200, 'grpc.max_reconnect_backoff_ms': 1000 };
const PROBE_TIMEOUT_MS = 5000;
const PROBE_RETRY_MS = 100;

function connect({ namespace, ...options }: TemporalSettings, more: ConnectionOptions): Connection {
  const metadata = { ...options.metadata, ...(options.apiKey && { 'temporal-namespace': namespace }) };
  return Connection.lazy({ ...options, metadata, ...more });
}

/** Connects on first use, so that a gateway can start, and answer menus, while Temporal is away. */
export function createClient(settings: TemporalSettings, keys: readonly string[] = [], values?: ValueStore): Client {
  const connection = connect(settings, { channelArgs: RECONNECT });
  return new Client({ connection, namespace: settings.namespace, dataConverter: dataConverterFor(keys, values) });
}

/** Rejects unless the namespace answers. It tries once, since after retries the only error left is a missed deadline. */
export async function probeTemporal(settings: TemporalSettings): Promise<void> {
  const connection = connect(settings, { interceptors: [], channelArgs: { 'grpc.use_local_subchannel_pool': 1 } });
  const describe = () => connection.workflowService.describeNamespace({ namespace: settings.namespace });
  await connection.withDeadline(Date.now() + PROBE_TIMEOUT_MS, describe).finally(() => connection.close());
}

/** Probes until the server answers, `timeoutMs` has passed, or it no longer `mayAnswer`. */
export const waitForTemporal = (settings: TemporalSettings, timeoutMs: number, mayAnswer?: () => boolean) =>
  retry(() => probeTemporal(settings), { everyMs: PROBE_RETRY_MS, timeoutMs, when: mayAnswer });

/** Adds those that the namespace lacks. Temporal Cloud refuses: there they are added in its own console. */
export async function registerKeywords(client: Client, names: readonly string[]): Promise<void> {
  const { connection } = client;
  if (!(connection instanceof Connection)) return;
  const { namespace } = client.options;
  const keyword = proto.temporal.api.enums.v1.IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD;
  await within(client, 6 * PROBE_TIMEOUT_MS, async () => {
    const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace });
    const missing = names.filter((name) => !(name in customAttributes));
    if (missing.length === 0) return;
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, keyword]));
    await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
  });
}
