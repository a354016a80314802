import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import type { Blobs } from '../adapters/blobs/blobs.js';
import { callStore } from '../adapters/database/calls.js';
import type { Database } from '../adapters/database/topic.js';
import type { Speech } from '../adapters/speech/types.js';
import type { Deployment } from '../adapters/temporal/builds.js';
import { readRun } from '../adapters/temporal/call-runs.js';
import { closedOriginalRun } from '../adapters/temporal/original-run.js';
import { startOnce } from '../adapters/temporal/workflows.js';
import type { CallFacts } from '../engine/call/state.js';
import { planOf } from '../engine/step.js';
import { openArchive } from '../postflow/archive/archive.js';
import { readStoppedCall } from '../postflow/recovery/finish-call.js';
import { PRIORITY } from '../workflows/names.js';
import { withHeartbeat } from './heartbeat.js';
import { archiveOnItsBuild } from './own-build.js';

export interface ArchiveDependencies extends Deployment {
  blobs: Blobs;
  database: Database;
  speech: Pick<Speech, 'transcribe'>;
  isRecorded(flow: string): boolean;
  /** Whether recordings get a backup transcript. */
  transcribes: boolean;
}

async function readEndedCall(client: Client, workflowId: string) {
  const run = await closedOriginalRun(client, workflowId);
  if (!run) throw ApplicationFailure.nonRetryable('Temporal no longer has the history of the call.');
  if (run.status !== 'COMPLETED') return readStoppedCall(client, run);
  return { ...(await readRun(client, workflowId, run.runId)), outcome: undefined };
}

export type ArchiveActivities = ReturnType<typeof createArchiveActivities>;

export function createArchiveActivities({
  client,
  queues,
  version,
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
        const { record, history, outcome } = await readEndedCall(client, workflowId);
        await archiveOnItsBuild({ client, queues, version }, workflowId);
        const recordingOn = isRecorded(planOf(record.start).name);
        const { manifest } = await archive.write({
          record,
          history: historyToJSON(history),
          outcome,
          recordingOn,
          transcribes,
        });
        return { recorded: manifest.backup_transcript !== null };
      }),

    async transcribeCall(callId: string): Promise<void> {
      const { info, cancellationSignal: signal } = Context.current();
      if (info.taskQueue !== queues.background)
        return withHeartbeat(() => archive.transcribe(callId, speech, { signal }));
      // An earlier release queued it here, where it would hold up the promises that were queued behind it.
      const options = { workflowId: `transcript-${callId}`, taskQueue: queues.background, priority: PRIORITY.archive };
      await startOnce(client, 'transcript', {
        ...options,
        args: [callId],
        staticSummary: 'Make the backup transcript',
      });
    },

    transcriptFailed: (callId: string, error: string) => archive.transcriptFailed(callId, error),
  };
}
