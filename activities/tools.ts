import { Context } from '@temporalio/activity';
import type { AttemptOptions, ToolRunner } from '../adapters/tools/runner.js';
import { messageOf } from '../adapters/user-error.js';
import type { Attempt } from '../engine/tools/attempts.js';
import type { ToolRequest } from '../engine/tools/request.js';
import { withHeartbeat } from './heartbeat.js';

export interface ToolActivityDependencies {
  runner: ToolRunner;
  folderOf(version: string): string | Promise<string>;
}

export interface ToolAttempt extends Pick<AttemptOptions, 'number' | 'inDoubt' | 'graceMs'> {
  /** The attempt before this one went silent. If its worker was only stalled, its answer can still be had. */
  rejoin: boolean;
}

/** Long enough for a restarted Temporal server to ask again. */
const KEEP_ANSWER_MS = 2 * 60_000;

export function createToolActivities({ runner, folderOf }: ToolActivityDependencies) {
  const latest = new Map<string, { answer: Promise<Attempt> }>();

  async function begin(request: ToolRequest, attempt: ToolAttempt): Promise<Attempt> {
    try {
      const needsFiles = request.spec?.kind === 'module' || request.spec?.envFile !== undefined;
      const folder = needsFiles ? await folderOf(request.version) : '';
      return await runner.attempt(request, { ...attempt, folder });
    } catch (error) {
      const message = `The flow's files could not be read: ${messageOf(error)}`;
      return { result: { status: 'failed', message, code: 'cannot_load' }, retry: true };
    }
  }

  return {
    /** One attempt at a flow's own tool. Cancelling does not stop it: only its deadline does. */
    async runTool(request: ToolRequest, attempt: ToolAttempt): Promise<Attempt> {
      const stalled = attempt.rejoin ? latest.get(request.key)?.answer : undefined;
      const entry = { answer: stalled ?? begin(request, attempt) };
      latest.set(request.key, entry);
      try {
        // Temporal Cloud bills each heartbeat, so there are only two in each timeout.
        return await withHeartbeat(() => entry.answer, (Context.current().info.heartbeatTimeoutMs || 2000) / 2);
      } finally {
        setTimeout(() => latest.get(request.key) === entry && latest.delete(request.key), KEEP_ANSWER_MS).unref();
      }
    },
  };
}
