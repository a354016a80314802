import pMap from 'p-map';
import { actionStore } from '../../adapters/database/actions.js';
import { callStore, everyCall } from '../../adapters/database/calls.js';
import { readWorkflow } from '../../adapters/temporal/call-runs.js';
import { wasErased } from '../../adapters/temporal/original-run.js';
import { describeRun, oneOf } from '../../adapters/temporal/workflows.js';
import { messageOf } from '../../adapters/user-error.js';
import { ACTION_WORKFLOW, AFTER_CALL_WORKFLOW, callWorkflowId, idIn } from '../../workflows/names.js';
import { openArchive } from '../archive/archive.js';
import { readManifest } from '../archive/files.js';
import { finishAction } from './finish-action.js';
import { finishCall } from './finish-call.js';
import type { RecoveryDependencies } from './starts.js';
import { startInstead } from './starts.js';

/** In the order in which they are dealt with: a caller may be waiting on a silent line. */
const TYPES = ['call', AFTER_CALL_WORKFLOW, ACTION_WORKFLOW, 'archive', 'transcript'];
const STOPPED = ['Terminated', 'TimedOut', 'Canceled', 'Failed'];
/** Temporal's list lags behind, and its clock is not ours. */
const OVERLAP_MS = 10 * 60_000;
const AT_ONCE = 8;
/** What is left then waits for the next sweep, so that thousands of stopped actions do not hold up a call. */
const SWEEP_FOR_MS = 20_000;

interface Suspect {
  type: string;
  workflowId: string;
  lastError?: string;
}

/** These do only what is safe to repeat, so they are started again. A transcript that someone stopped stays stopped. */
async function restart(deps: RecoveryDependencies, { type, workflowId }: Suspect): Promise<void> {
  const { client, blobs } = deps;
  const run = await describeRun(client, workflowId);
  // One that failed by itself would fail again.
  if (!run || ['RUNNING', 'COMPLETED', 'FAILED'].includes(run.status.name) || (await wasErased(client, run))) return;
  const callId = idIn(workflowId);
  if (type === AFTER_CALL_WORKFLOW || !(await isArchived(deps, callId))) {
    const { argument } = await readWorkflow(client, run);
    if (argument === undefined) return;
    await startInstead(deps, { type, workflowId, argument }, true);
    deps.logger.warn({ workflow: type }, 'Started again the work after a call, whose workflow was stopped');
  } else if ((await readManifest(blobs, callId))?.backup_transcript?.status === 'pending') {
    await openArchive(deps).transcriptFailed(callId, 'Its workflow was stopped in Temporal.');
  }
}

const isArchived = async ({ database }: RecoveryDependencies, callId: string): Promise<boolean> =>
  Boolean((await callStore(database).get(callId))?.outcome);

/** Spares a worker that starts from reading every history again. What it looks for is done last. */
async function wasFinished(deps: RecoveryDependencies, { type, workflowId }: Suspect): Promise<boolean> {
  if (type !== ACTION_WORKFLOW) return type === 'call' && isArchived(deps, idIn(workflowId));
  const [entry] = await actionStore(deps.database).find({ id: idIn(workflowId) }, 0, { limit: 1 });
  return entry?.status === 'done' || entry?.status === 'failed' || entry?.status === 'resolved';
}

/**
 * Finds workflows that were stopped from outside, and does what they still owed. A stopped workflow can run no code, and a
 * workflow to watch each call would cost Actions, so workers ask Temporal's list, which costs none.
 */
export function createSweeper(deps: RecoveryDependencies) {
  const { client, queues, database, logger } = deps;
  const ours = `TaskQueue IN ${oneOf([queues.name, queues.live, queues.background])}`;
  /** Run ids, with when each closed. */
  const seen = new Map<string, number>();
  const pending = new Map<string, Suspect>();
  let closedSince = 0;

  /** False if there is more to do later. */
  async function recover(suspect: Suspect): Promise<boolean> {
    if (suspect.type === ACTION_WORKFLOW) return finishAction(deps, suspect.workflowId);
    await (suspect.type === 'call' ? finishCall(deps, idIn(suspect.workflowId)) : restart(deps, suspect));
    return true;
  }

  async function tryToRecover(suspect: Suspect): Promise<void> {
    pending.delete(suspect.workflowId);
    try {
      if (await recover(suspect)) return;
    } catch (err) {
      if (suspect.lastError !== messageOf(err))
        logger.error({ err, workflowId: suspect.workflowId }, 'A stopped workflow could not be finished yet');
      suspect.lastError = messageOf(err);
    }
    pending.set(suspect.workflowId, suspect);
  }

  function suspect(type: string, workflowId: string): void {
    if (!pending.has(workflowId)) pending.set(workflowId, { type, workflowId });
  }

  async function notRunning(type: string, workflowIds: string[]): Promise<string[]> {
    const missing = new Set(workflowIds);
    if (missing.size === 0) return [];
    const query = `${ours} AND WorkflowType = "${type}" AND ExecutionStatus = "Running"`;
    for await (const { workflowId } of client.workflow.list({ query })) missing.delete(workflowId);
    return [...missing];
  }

  return {
    /** Deals with every workflow that was stopped since the last sweep. The first takes all that Temporal has kept. */
    async sweep(): Promise<void> {
      const startedAt = Date.now();
      const stopped = `WorkflowType IN ${oneOf(TYPES)} AND ExecutionStatus IN ${oneOf(STOPPED)}`;
      const query = `${ours} AND ${stopped} AND CloseTime > "${new Date(closedSince).toISOString()}"`;
      for await (const { type, workflowId, runId, closeTime } of client.workflow.list({ query })) {
        if (seen.has(runId)) continue;
        // With no database a caller's line can still be cleared.
        if (!(await wasFinished(deps, { type, workflowId }).catch(() => false))) suspect(type, workflowId);
        seen.set(runId, closeTime?.getTime() ?? startedAt);
      }
      closedSince = startedAt - OVERLAP_MS;
      for (const [runId, closedAt] of seen) if (closedAt < closedSince) seen.delete(runId);
      const inOrder = [...pending.values()].sort((a, b) => TYPES.indexOf(a.type) - TYPES.indexOf(b.type));
      const stopAt = Date.now() + SWEEP_FOR_MS;
      await pMap(inOrder, (next) => (Date.now() > stopAt ? undefined : tryToRecover(next)), { concurrency: AT_ONCE });
    },

    /** A workflow that was deleted is on no list. This has the next sweep look at live calls that have none running. */
    async checkLiveCalls(): Promise<void> {
      const ids: string[] = [];
      for await (const { id } of everyCall(database, { live: true })) ids.push(callWorkflowId(id));
      for (const workflowId of await notRunning('call', ids)) suspect('call', workflowId);
    },

    /** The same for the staff queue's unfinished entries. */
    async checkUnfinishedActions(): Promise<void> {
      const open = await actionStore(database).openWorkflows();
      const missing = await notRunning(ACTION_WORKFLOW, open);
      // That is how the wrong Temporal server looks, and the right one may still keep them. `riff doctor` says so.
      if (missing.length > 1 && missing.length === open.length) return;
      for (const workflowId of missing) suspect(ACTION_WORKFLOW, workflowId);
    },
  };
}
