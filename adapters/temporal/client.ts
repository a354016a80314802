import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import proto from '@temporalio/proto';
import { messageOf } from '../user-error.js';
import { dataConverterFor } from './codec.js';
import type { TemporalSettings } from './settings.js';

/** A server that restarts is found again within a second, where gRPC would back off for up to two minutes. */
const RECONNECT = { 'grpc.initial_reconnect_backoff_ms': 200, 'grpc.max_reconnect_backoff_ms': 1000 };
const PROBE_TIMEOUT_MS = 5000;
const PROBE_RETRY_MS = 100;

/** Connects on first use, so that a gateway can start, and answer menus, while Temporal is away. */
export function createClient({ namespace, ...options }: TemporalSettings, payloadKeys: readonly string[] = []): Client {
  const metadata = { ...options.metadata, ...(options.apiKey && { 'temporal-namespace': namespace }) };
  const connection = Connection.lazy({ ...options, metadata, channelArgs: RECONNECT });
  return new Client({ connection, namespace, dataConverter: dataConverterFor(payloadKeys) });
}

/** Rejects with the server's own error unless the client's namespace answers. */
export async function probeTemporal(client: Client): Promise<void> {
  const { namespace } = client.options;
  await client.withDeadline(Date.now() + PROBE_TIMEOUT_MS, () =>
    client.workflowService.describeNamespace({ namespace }),
  );
}

/** Probes until the server answers, `timeoutMs` has passed, or `hopeless` says why it never will. */
export async function waitForTemporal(
  client: Client,
  timeoutMs: number,
  hopeless: (error: unknown) => string | undefined = () => undefined,
): Promise<void> {
  const giveUpAt = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await probeTemporal(client);
    } catch (error) {
      const reason = hopeless(error) ?? (Date.now() > giveUpAt ? messageOf(error) : undefined);
      if (reason) throw new Error(reason);
      await sleep(PROBE_RETRY_MS);
    }
  }
}

/** Adds those that the namespace lacks. Temporal Cloud refuses: there they are added in its own console. */
export async function registerKeywords(client: Client, names: readonly string[]): Promise<void> {
  const { connection } = client;
  if (!(connection instanceof Connection)) return;
  const { namespace } = client.options;
  const keyword = proto.temporal.api.enums.v1.IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD;
  await client.withDeadline(Date.now() + 6 * PROBE_TIMEOUT_MS, async () => {
    const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace });
    const missing = names.filter((name) => !(name in customAttributes));
    if (missing.length === 0) return;
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, keyword]));
    await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
  });
}
