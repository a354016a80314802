import { ScheduleNotFoundError } from '@temporalio/client';
import type { DreamRequest } from '../../activities/types.js';
import { UsageError } from '../../adapters/user-error.js';
import { parseDuration } from '../../engine/time/duration.js';
import type { Context } from '../context.js';
import { COMMAND_WAITS_FOR_TEMPORAL_MS } from '../preflow.js';
import { reachTemporal } from '../temporal.js';

/** Each run reads every call again, and may spend up to its cap. */
const SHORTEST_INTERVAL_MS = 60_000;

/** Makes, replaces or (with `off`) removes a flow's one dreaming Schedule. Gives its id. */
export async function scheduleDreams(context: Context, request: DreamRequest, every: string): Promise<string> {
  const intervalMs = parseDuration(every) ?? 0;
  if (every !== 'off' && intervalMs < SHORTEST_INTERVAL_MS)
    throw new UsageError('--every takes a duration of a minute or more, such as 1d, or "off".');
  const temporal = await context.temporal();
  await reachTemporal(temporal, context.logger, COMMAND_WAITS_FOR_TEMPORAL_MS);
  const { client, queues } = temporal;
  const scheduleId = `dream:${queues.background}:${request.flow}`;
  await client.schedule
    .getHandle(scheduleId)
    .delete()
    .catch((error: unknown) => {
      if (!(error instanceof ScheduleNotFoundError)) throw error;
    });
  if (every === 'off') return scheduleId;
  await client.schedule.create({
    scheduleId,
    spec: { intervals: [{ every: intervalMs }] },
    policies: { overlap: 'SKIP', catchupWindow: intervalMs },
    state: { triggerImmediately: true },
    action: {
      type: 'startWorkflow',
      workflowType: 'dream',
      workflowId: `dream-${request.flow}`,
      taskQueue: queues.background,
      args: [request],
      workflowExecutionTimeout: '3h',
      staticSummary: `Dream about ${request.flow}`,
    },
  });
  return scheduleId;
}
