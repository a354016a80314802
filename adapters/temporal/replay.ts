import { Worker } from '@temporalio/worker';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { silentLogger } from '../logger.js';
import { parseHistory } from './history/events.js';
import { recordInHistory } from './history/record.js';
import { type ValueStore, valuesToReplay } from './large-values.js';
import { installRuntime, workflowCode } from './worker.js';

/**
 * A call's record, read from its history. Any other workflow has none: it must go on under today's code, so it is run
 * through the SDK's replayer, which rejects if the code would have done anything else.
 */
export async function replayRecord(
  history: unknown,
  payloadKeys: readonly string[] = [],
  store?: ValueStore,
): Promise<CallRecord | undefined> {
  const { parsed, values } = parseHistory(history);
  const code = workflowCode(payloadKeys, valuesToReplay(values, store));
  const record = await recordInHistory(parsed, code.dataConverter.payloadCodecs);
  if (record) return record;
  installRuntime(silentLogger);
  const workflowId = parsed.events?.[0]?.workflowExecutionStartedEventAttributes?.workflowId || undefined;
  await Worker.runReplayHistory(code, parsed, workflowId);
  return undefined;
}
