import { Gauge, type Registry } from 'prom-client';
import { actionStore } from '../../adapters/database/actions.js';
import { type BacklogLimits, type BacklogReport, readBacklog } from '../../adapters/temporal/backlog.js';
import type { Context } from '../context.js';

const CHECK_EVERY_MS = 10_000;
const REMIND_EVERY_MS = 5 * 60_000;
const COUNTED = ['waiting', 'running', 'attention', 'overdue'] as const;

/**
 * Keeps the backlog's metrics, and warns of a queue that is behind, until the context closes. A gateway does this,
 * because the usual cause is that no worker is running. Gives a function that returns the latest reading.
 */
export function watchBacklog(
  context: Context,
  registry: Registry,
  { everyMs = CHECK_EVERY_MS, limits }: { everyMs?: number; limits?: BacklogLimits } = {},
): () => BacklogReport[] {
  const { logger } = context;
  const gauge = (name: string, help: string, label: string) =>
    new Gauge({ name: `riff_${name}`, help, labelNames: [label], registers: [registry] });
  const tasks = gauge('backlog_tasks', 'Tasks that are ready and wait for a worker.', 'queue');
  const age = gauge('backlog_age_seconds', 'How long the oldest of them has waited.', 'queue');
  const actions = gauge('actions', 'Entries in the staff queue.', 'status');
  const warnedAt = new Map<string, number>();
  let latest: BacklogReport[] = [];

  async function checkQueues(): Promise<void> {
    const { client, queues } = await context.temporal();
    latest = await readBacklog(client, queues, limits);
    for (const { queue, warning, ...backlog } of latest) {
      tasks.set({ queue }, backlog.tasks);
      age.set({ queue }, backlog.oldestMs / 1000);
      if (warning === null) {
        if (warnedAt.delete(queue)) logger.info({ queue }, 'The backlog has cleared');
      } else if (Date.now() >= (warnedAt.get(queue) ?? 0) + REMIND_EVERY_MS) {
        warnedAt.set(queue, Date.now());
        logger.warn({ queue, backlog: backlog.tasks, oldestSec: Math.round(backlog.oldestMs / 1000) }, warning);
      }
    }
  }

  async function countActions(): Promise<void> {
    const store = actionStore(await context.database());
    for (const status of COUNTED) actions.set({ status }, await store.count(status, Date.now()));
  }

  context.repeat(checkQueues, everyMs, 'Could not read the backlog from Temporal');
  context.repeat(countActions, everyMs, 'Could not count the staff queue');
  return () => latest;
}
