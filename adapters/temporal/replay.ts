import { historyFromJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import type { CallStart } from '../../engine/call-state.js';
import type { CallRecord, JournalEntry } from '../../engine/protocol/messages.js';
import { silentLogger } from '../logger.js';
import { messageOf, UsageError } from '../user-error.js';
import { workflowBundle } from './bundle.js';
import { dataConverterFor } from './codec.js';
import { installRuntime } from './worker.js';

function parseHistory(history: unknown) {
  try {
    const parsed = historyFromJSON(typeof history === 'string' ? JSON.parse(history) : history);
    const started = parsed.events?.[0]?.workflowExecutionStartedEventAttributes;
    if (!started) throw new Error('its first event is not the start of a workflow');
    return { parsed, workflowId: started.workflowId || undefined };
  } catch (error) {
    throw new UsageError(`That is not a Temporal history: ${messageOf(error)}`);
  }
}

/**
 * Runs a history through today's workflow code with the SDK's replayer, which rejects if the code would have done
 * anything else. For a call it gives the record; other workflows have none.
 */
export async function replayRecord(
  history: unknown,
  payloadKeys: readonly string[] = [],
): Promise<CallRecord | undefined> {
  const { parsed, workflowId } = parseHistory(history);
  let record: CallRecord | undefined;
  const started = (_info: unknown, start: CallStart) => {
    record = { start, journal: [] };
  };
  const applied = (_info: unknown, entry: JournalEntry) => void record?.journal.push(entry);
  installRuntime(silentLogger);
  await Worker.runReplayHistory(
    {
      workflowBundle: workflowBundle({ encryptsFailures: payloadKeys.length > 0 }),
      dataConverter: dataConverterFor(payloadKeys),
      sinks: {
        journal: { started: { fn: started, callDuringReplay: true }, applied: { fn: applied, callDuringReplay: true } },
      },
    },
    parsed,
    workflowId,
  );
  return record;
}
