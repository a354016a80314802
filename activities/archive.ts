import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { callStore } from '../adapters/database/calls.js';
import type { Database } from '../adapters/database/topic.js';
import type { Speech } from '../adapters/speech/types.js';
import { readClosedRun } from '../adapters/temporal/call-runs.js';
import type { CallFacts } from '../engine/call-state.js';
import { planOf } from '../engine/step.js';
import { openArchive } from '../postflow/archive/archive.js';

export interface ArchiveDependencies {
  client: Client;
  blobs: Blobs;
  database: Database;
  speech: Pick<Speech, 'transcribe'>;
  isRecorded(flow: string): boolean;
  /** Whether recordings get a backup transcript. */
  transcribes: boolean;
}

const HEARTBEAT_EVERY_MS = 3000;

/** So that a killed worker's activity is retried in seconds, however long the work may take. */
async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

export type ArchiveActivities = ReturnType<typeof createArchiveActivities>;

export function createArchiveActivities({
  client,
  blobs,
  database,
  speech,
  isRecorded,
  transcribes,
}: ArchiveDependencies) {
  const archive = openArchive({ blobs, database });
  const calls = callStore(database);
  return {
    async listLiveCall({
      call,
      flow,
      version,
      startedAt,
    }: {
      call: CallFacts;
      flow: string;
      version: string;
      startedAt: number;
    }) {
      const unfinished = { ended_at: null, outcome: null, last_state: null, diagnoses: [] };
      await calls.add({ ...call, ...unfinished, flow, version, started_at: startedAt, simulated: false });
    },

    archiveCall: ({ workflowId }: { workflowId: string }) =>
      withHeartbeat(async () => {
        const { record, history } = await readClosedRun(client, workflowId);
        const recordingOn = isRecorded(planOf(record.start).name);
        const { manifest } = await archive.write({ record, history, recordingOn, transcribes });
        return { recorded: manifest.backup_transcript !== null };
      }),

    transcribeCall: (callId: string) =>
      withHeartbeat(() => archive.transcribe(callId, speech, { signal: Context.current().cancellationSignal })),

    transcriptFailed: (callId: string, error: string) => archive.transcriptFailed(callId, error),
  };
}
