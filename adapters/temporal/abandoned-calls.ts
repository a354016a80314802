import { HEARTBEAT_MS } from '../../engine/protocol/watchdog.js';
import { buildOf, pollingBuilds } from './builds.js';
import { readRun } from './call-runs.js';
import { oneOf, type Temporal, unlessMissing } from './workflows.js';

export interface AbandonedCallsOptions extends Temporal {
  /** The build of this process, whose calls wait for its workers however long they are away. */
  buildId: string;
  /** How long a build may be seen with no worker. A server that has restarted lists none until they reconnect. */
  graceMs: number;
  /** A gateway that has sent nothing for this long no longer holds its call. */
  silenceMs?: number;
}

/**
 * Ends the calls whose build is gone: it has no worker, and no gateway holds the call. No other build may step them,
 * so they are terminated, and then finished from their history like any terminated call.
 */
export function abandonedCalls(options: AbandonedCallsOptions) {
  const { client, queues, buildId, graceMs, silenceMs = 2 * HEARTBEAT_MS } = options;
  const ours = `TaskQueue IN ${oneOf([queues.name, queues.live])}`;
  const query = `WorkflowType = 'call' AND ExecutionStatus = 'Running' AND ${ours}`;
  let missingSince = new Map<string, number>();

  /** While its gateway lasts, a caller still has the menus. */
  async function isHeld(workflowId: string): Promise<boolean> {
    const { record, history } = await readRun(client, workflowId);
    if (record.journal.some(({ type }) => type === 'hangup')) return false;
    const last = history.events?.findLast(
      (event) => event.workflowExecutionStartedEventAttributes ?? event.workflowExecutionSignaledEventAttributes,
    );
    return Date.now() - Number(last?.eventTime?.seconds) * 1000 < silenceMs;
  }

  async function end(workflowId: string, runId: string, build: string): Promise<boolean> {
    if (await isHeld(workflowId)) return false;
    await client.workflow.getHandle(workflowId, runId).terminate(`The build ${build} has no worker any more.`);
    return true;
  }

  /** Returns the workflows that it ended. */
  return async function sweep(): Promise<string[]> {
    const before = missingSince;
    // A sweep that fails, as when Temporal is away, starts every grace again.
    missingSince = new Map();
    const polling = await pollingBuilds(client, queues);
    const ended: string[] = [];
    for await (const run of client.workflow.list({ query })) {
      const build = buildOf(run, queues);
      if (build === undefined || build === buildId || polling.has(build)) continue;
      const since = before.get(build) ?? Date.now();
      missingSince.set(build, since);
      if (Date.now() - since < graceMs) continue;
      if (await unlessMissing(end(run.workflowId, run.runId, build))) ended.push(run.workflowId);
    }
    return ended;
  };
}
