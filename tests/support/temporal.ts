import { randomUUID } from 'node:crypto';
import { createClient, registerKeywords } from '../../adapters/temporal/client.js';
import { eventually } from './eventually.js';
import { shared } from './shared.js';
import { KEYWORDS, startTemporalServer } from './temporal-server.js';

const DAY_SECONDS = 86_400;

function connectTo(address: string, namespace: string) {
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace };
  return { address, namespace, env, client: createClient({ address, namespace }) };
}

/** A server for a test that kills or freezes it, or reads its files. */
export async function ownTemporal() {
  const server = await startTemporalServer();
  const temporal = connectTo(server.address, 'default');
  return { ...server, ...temporal, stop: () => temporal.client.connection.close().then(server.stop) };
}

/** A new namespace on the server that all tests share. */
export async function sharedTemporal() {
  const server = await shared('temporal');
  if (!server) return ownTemporal();
  const temporal = connectTo(server.address, `test-${randomUUID()}`);
  const { client, namespace } = temporal;
  const workflowExecutionRetentionPeriod = { seconds: DAY_SECONDS };
  await client.workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod });
  await eventually(() => registerKeywords(client, KEYWORDS));
  return {
    ...temporal,
    async stop() {
      // The server would go on running them for the rest of the tests.
      for await (const { scheduleId } of client.schedule.list())
        await client.schedule
          .getHandle(scheduleId)
          .delete()
          .catch(() => {});
      await client.connection.close();
    },
  };
}
