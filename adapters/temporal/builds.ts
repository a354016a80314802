import { readFileSync } from 'node:fs';
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import type { WorkerDeploymentVersion } from '@temporalio/common';
import proto from '@temporalio/proto';
import type { TaskQueues } from '../../workflows/names.js';
import { packagePath } from '../package-paths.js';
import { retry } from '../retry.js';
import { messageOf, UserError } from '../user-error.js';
import { type Temporal, within } from './workflows.js';

/** Stands for the build of a call that was started before calls were pinned. */
export const UNVERSIONED = 'unversioned';

const WORKFLOW_TASKS = proto.temporal.api.enums.v1.TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW;
/** A worker's poll lasts a minute, and Temporal goes on listing it for five. */
const POLLING_MS = 70_000;
const REQUEST_MS = 5000;

export interface Deployment extends Temporal {
  /** The build that this process's calls are pinned to. */
  version: WorkerDeploymentVersion;
}

/** What calls are pinned to. Two builds have one id only if their engine and workflows are the same. */
export function ownVersion({ name }: TaskQueues): WorkerDeploymentVersion {
  const buildId = readFileSync(packagePath('dist/build-id'), 'utf8').trim();
  // Temporal joins a deployment's name to a build id with these.
  return { deploymentName: name.replace(/[.:]/g, '-'), buildId };
}

/** The build that steps a call. Undefined for a callback that no worker has begun. */
export function buildOf(
  run: Pick<WorkflowExecutionInfo, 'taskQueue' | 'searchAttributes'>,
  queues: TaskQueues,
): string | undefined {
  if (run.taskQueue === queues.name) return UNVERSIONED;
  const [version] = [run.searchAttributes.TemporalWorkerDeploymentVersion].flat();
  return typeof version === 'string' ? version.slice(version.indexOf(':') + 1) : undefined;
}

function describeQueue(client: Client, name: string) {
  const request = { namespace: client.options.namespace, taskQueue: { name }, taskQueueType: WORKFLOW_TASKS };
  return within(client, REQUEST_MS, () => client.workflowService.describeTaskQueue(request));
}

/** The builds that have a worker for calls. */
export async function pollingBuilds(client: Client, queues: TaskQueues): Promise<Set<string>> {
  const described = await Promise.all([queues.live, queues.name].map((name) => describeQueue(client, name)));
  const pollers = described
    .flatMap(({ pollers }) => pollers)
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLLING_MS);
  return new Set(pollers.map(({ deploymentOptions }) => deploymentOptions?.buildId || UNVERSIONED));
}

/** The workflows pinned to a build that are open, or that closed after `since`. */
export function runsOf(client: Client, { deploymentName, buildId }: WorkerDeploymentVersion, since: Date) {
  const pinned = `TemporalWorkerDeploymentVersion = ${JSON.stringify(`${deploymentName}:${buildId}`)}`;
  const recent = `ExecutionStatus = 'Running' OR CloseTime > '${since.toISOString()}'`;
  return client.workflow.list({ query: `${pinned} AND (${recent})` });
}

/** The build that gets the calls which no gateway starts: callbacks. */
export async function currentBuild(client: Client, queues: TaskQueues): Promise<string | undefined> {
  return (await describeQueue(client, queues.live)).versioningInfo?.currentDeploymentVersion?.buildId ?? undefined;
}

export async function makeCurrent(client: Client, version: WorkerDeploymentVersion): Promise<void> {
  const { namespace, identity } = client.options;
  const request = { namespace, identity, ...version, ignoreMissingTaskQueues: true };
  await within(client, REQUEST_MS, () => client.workflowService.setWorkerDeploymentCurrentVersion(request));
}

/** Temporal refuses to pin a call to a build until it has noted the first poll of one of its workers. */
export async function untilRegistered(client: Client, deploymentVersion: WorkerDeploymentVersion): Promise<void> {
  const request = { namespace: client.options.namespace, deploymentVersion };
  async function check(): Promise<void> {
    const found = await within(client, REQUEST_MS, () =>
      client.workflowService.describeWorkerDeploymentVersion(request),
    );
    if (!found.versionTaskQueues.some(({ type }) => type === WORKFLOW_TASKS)) throw new Error('it has no task queue');
  }
  await retry(check, { everyMs: 100, timeoutMs: 60_000 }).catch((error: unknown) => {
    throw new UserError(
      `Temporal did not register the build ${deploymentVersion.buildId}: ${messageOf(error)}\n` +
        'Riff needs Worker Versioning, which Temporal has from server 1.29.1.',
    );
  });
}
