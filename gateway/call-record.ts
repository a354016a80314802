import type { Client } from '@temporalio/client';
import type { CallRecord } from '../engine/protocol/messages.js';
import { callWorkflowId, recordQuery } from '../workflows/messages.js';

/** A query's reply may not pass 2 MB. */
const PAGE_ENTRIES = 300;

/** Asks a call's workflow for its record so far. It needs a worker, and works for as long as Temporal keeps the run. */
export async function queryRecord(client: Client, callId: string): Promise<CallRecord> {
  const handle = client.workflow.getHandle(callWorkflowId(callId));
  const journal: CallRecord['journal'] = [];
  while (true) {
    const page = await handle.query(recordQuery, { from: journal.length, limit: PAGE_ENTRIES });
    journal.push(...page.journal);
    if (page.journal.length < PAGE_ENTRIES) return { start: page.start, journal };
  }
}
