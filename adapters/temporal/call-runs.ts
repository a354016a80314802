import { type Client, WorkflowFailedError } from '@temporalio/client';
import { type History, historyToJSON } from '@temporalio/common/proto-utils';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { recordInHistory } from './history/record.js';

/** A query's answer is one payload, which Temporal caps at 2 MB. */
const ENTRIES_PER_QUERY = 200;

/** Asks a call's workflow for its record so far. It needs a worker, and works for as long as Temporal keeps the run. */
export async function queryRecord(client: Client, workflowId: string): Promise<CallRecord> {
  const run = client.workflow.getHandle(workflowId);
  const journal: CallRecord['journal'] = [];
  for (;;) {
    const range = { from: journal.length, limit: ENTRIES_PER_QUERY };
    const page = await run.query<CallRecord, [typeof range]>('record', range);
    journal.push(...page.journal);
    if (page.journal.length < ENTRIES_PER_QUERY) return { start: page.start, journal };
  }
}

/** A call's record so far, from its history. It needs no worker, and works whichever release made the call. */
export async function readRun(
  client: Client,
  workflowId: string,
  runId?: string,
): Promise<{ record: CallRecord; history: History }> {
  const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
  const record = await recordInHistory(history, client.options.loadedDataConverter.payloadCodecs);
  if (!record) throw new Error(`The workflow ${workflowId} is not a call.`);
  return { record, history };
}

/** Waits for a call's workflow to close, however it does, and reads all that Temporal holds of it. */
export async function readClosedRun(
  client: Client,
  workflowId: string,
): Promise<{ record: CallRecord; history: string }> {
  const run = client.workflow.getHandle(workflowId);
  await run.result().catch((error: unknown) => {
    if (!(error instanceof WorkflowFailedError)) throw error;
  });
  const { record, history } = await readRun(client, workflowId);
  return { record, history: historyToJSON(history) };
}
