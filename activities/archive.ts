import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { callStore } from '../adapters/database/calls.js';
import type { Speech } from '../adapters/speech/types.js';
import type { Deployment } from '../adapters/temporal/builds.js';
import { buildOf, pollingBuilds, UNVERSIONED } from '../adapters/temporal/builds.js';
import { readRun } from '../adapters/temporal/call-runs.js';
import { closedOriginalRun } from '../adapters/temporal/original-run.js';
import { startOnce, untilClosed } from '../adapters/temporal/workflows.js';
import type { CallFacts } from '../engine/call/state.js';
import { planOf } from '../engine/step.js';
import { openArchive } from '../postflow/archive/archive.js';
import type { Storage } from '../postflow/archive/files.js';
import { readStoppedCall } from '../postflow/recovery/finish-call.js';
import { PRIORITY } from '../workflows/names.js';
import { withHeartbeat } from './heartbeat.js';

/** A worker that has stopped is listed for a minute more, so the wait for one is short. */
const ARCHIVE_MS = 20_000;

/** A trace is what `step` makes of a record, so another build's call is archived by that build, while it has a worker. */
async function archiveOnItsBuild({ client, queues, version }: Deployment, workflowId: string): Promise<void> {
  const buildId = buildOf(await client.workflow.getHandle(workflowId).describe(), queues);
  if (buildId === undefined || buildId === version.buildId || buildId === UNVERSIONED) return;
  if (!(await pollingBuilds(client, queues)).has(buildId)) return;
  await untilClosed(
    client.workflow.execute('archiveHere', {
      workflowId: `trace-${workflowId}`,
      args: [workflowId],
      taskQueue: queues.live,
      versioningOverride: { pinnedTo: { ...version, buildId } },
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowExecutionTimeout: ARCHIVE_MS,
      staticSummary: 'Archive the call on its own build',
    }),
  );
}

export interface ArchiveDependencies extends Deployment, Storage {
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

export function createArchiveActivities(deps: ArchiveDependencies) {
  const { client, queues, speech, transcribes } = deps;
  const archive = openArchive(deps);
  const calls = callStore(deps.database);
  return {
    async listLiveCall(live: { call: CallFacts; flow: string; version: string; startedAt: number }) {
      const { call, flow, version, startedAt } = live;
      const unfinished = { ended_at: null, outcome: null, last_state: null, diagnoses: [] };
      await calls.add({ ...call, ...unfinished, flow, version, started_at: startedAt, simulated: false });
    },

    archiveCall: ({ workflowId }: { workflowId: string }) =>
      withHeartbeat(async () => {
        const { record, history, outcome } = await readEndedCall(client, workflowId);
        await archiveOnItsBuild(deps, workflowId);
        const recordingOn = deps.isRecorded(planOf(record.start).name);
        const finished = { record, history: historyToJSON(history), outcome, recordingOn, transcribes };
        return { recorded: (await archive.write(finished)).manifest.backup_transcript !== null };
      }),

    async transcribeCall(callId: string): Promise<void> {
      const { info, cancellationSignal: signal } = Context.current();
      if (info.taskQueue !== queues.background)
        return withHeartbeat(() => archive.transcribe(callId, speech, { signal }));
      // An earlier release queued it here, where it would hold up the actions that were queued behind it.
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
