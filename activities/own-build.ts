import { buildOf, type Deployment, pollingBuilds, UNVERSIONED } from '../adapters/temporal/builds.js';
import { untilClosed } from '../adapters/temporal/workflows.js';

/** A worker that has stopped is listed for a minute more, so the wait for one is short. */
const ARCHIVE_MS = 20_000;

/** A trace is what `step` makes of a record, so another build's call is archived by that build, while it has a worker. */
export async function archiveOnItsBuild({ client, queues, version }: Deployment, workflowId: string): Promise<void> {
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
