import { type Client, ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import type { Plan } from '../../engine/plan.js';
import type { ReleaseStore } from '../database/releases.js';
import { contentSources, storedContent } from './content.js';

/** Temporal's shortest interval. */
const SHORTEST_REFRESH_MS = 1000;
/** A refresh that no worker takes must not block the later ones for ever. */
const REFRESH_TIMEOUT = '30m';
const REQUEST_TIMEOUT_MS = 30_000;

export interface SchedulesOptions {
  client: Client;
  releases: ReleaseStore;
  taskQueue: string;
  /** Each group is kept apart: published versions by the workers, drafts by `riff dev`. */
  group: 'published' | 'draft';
}

/** One Temporal Schedule for each content source of each version in use. */
export function contentSchedules({ client, releases, taskQueue, group }: SchedulesOptions) {
  const prefix = `content:${taskQueue}:${group}:`;
  const idsOf = (plan: Plan) =>
    [...contentSources(plan)].map(([name, { source }]) => ({
      id: `${prefix}${plan.name}:${name}:${plan.version}`,
      name,
      source,
    }));
  /** Those that this process has made or found, since the server's list lags behind. */
  const known = new Set<string>();

  async function create(plan: Plan): Promise<void> {
    const content = await storedContent(releases, plan);
    for (const { id, name, source } of idsOf(plan).filter(({ id }) => !known.has(id))) {
      await client.schedule
        .create({
          scheduleId: id,
          spec: { intervals: [{ every: Math.max(SHORTEST_REFRESH_MS, source.refreshMs) }] },
          // After an outage one refresh makes up for all that were missed.
          policies: { overlap: 'SKIP', catchupWindow: Math.max(10_000, source.refreshMs) },
          state: { triggerImmediately: (content[name]?.fetchedAt ?? 0) + source.refreshMs < Date.now() },
          action: {
            type: 'startWorkflow',
            workflowType: 'refreshContent',
            workflowId: `content-${plan.name}-${name}-${plan.version}`,
            taskQueue,
            args: [{ version: plan.version, name }],
            workflowExecutionTimeout: REFRESH_TIMEOUT,
            staticSummary: `Refresh ${name} of ${plan.name}`,
          },
        })
        .catch((error: unknown) => {
          if (!(error instanceof ScheduleAlreadyRunning)) throw error;
        });
      known.add(id);
    }
  }

  async function remove(id: string): Promise<void> {
    await client.schedule
      .getHandle(id)
      .delete()
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleNotFoundError)) throw error;
      });
    known.delete(id);
  }

  /** Leaves exactly the Schedules of `plans`. With `keepOthers`, removes only those that this process knows. */
  function keepOnly(plans: Plan[], { keepOthers = false, timeoutMs = REQUEST_TIMEOUT_MS } = {}): Promise<void> {
    return client.withDeadline(Date.now() + timeoutMs, async () => {
      for (const plan of plans) await create(plan);
      const existing = new Set(known);
      if (!keepOthers) {
        for await (const { scheduleId } of client.schedule.list()) {
          if (scheduleId.startsWith(prefix)) existing.add(scheduleId);
        }
      }
      const wanted = new Set(plans.flatMap(idsOf).map(({ id }) => id));
      for (const id of existing) if (!wanted.has(id)) await remove(id);
    });
  }

  return { keepOnly };
}
