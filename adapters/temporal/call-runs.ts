import type { Client } from '@temporalio/client';
import type { History } from '@temporalio/common/proto-utils';
import { LRUCache } from 'lru-cache';
import type { CallRecord } from '../../engine/protocol/messages.js';
import { readEvents } from './history/events.js';
import { recordInHistory } from './history/record.js';
import { fetchListedHistory } from './workflows.js';

/** The console reads a live call every second, and the runs that it has left behind never change. */
const recentlyRead = new LRUCache<string, History>({ ttl: 5000, ttlAutopurge: true });

async function earlierRuns(client: Client, workflowId: string, runId: string): Promise<History> {
  const history = recentlyRead.get(runId) ?? (await wholeHistory(client, workflowId, runId));
  recentlyRead.set(runId, history);
  return history;
}

/** The events of a run, after those of every run that it continues. */
async function wholeHistory(client: Client, workflowId: string, runId?: string): Promise<History> {
  const events = (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const before = events[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
  return { events: before ? [...((await earlierRuns(client, workflowId, before)).events ?? []), ...events] : events };
}

/** A call's record so far, from its history. It needs no worker, and works whichever release made the call. */
export async function readRun(client: Client, workflowId: string, runId?: string) {
  const history = await wholeHistory(client, workflowId, runId);
  const record = await recordInHistory(history, client.options.loadedDataConverter.payloadCodecs);
  if (!record) throw new Error(`The workflow ${workflowId} is not a call.`);
  return { record, history };
}

export const eventsOf = (client: Client, history: History) =>
  readEvents(history, client.options.loadedDataConverter.payloadCodecs);

/** The one argument of a run, and all that it did. A run that has been deleted has neither. */
export async function readWorkflow(client: Client, { workflowId, runId }: { workflowId: string; runId: string }) {
  const events = await eventsOf(client, await fetchListedHistory(client, workflowId, runId));
  return { argument: events.find((event) => event.kind === 'start')?.argument, events };
}

export const queryRecord = async (client: Client, workflowId: string): Promise<CallRecord> =>
  (await readRun(client, workflowId)).record;
