import { type Client, ScheduleAlreadyRunning, ScheduleNotFoundError, type ScheduleOptions } from '@temporalio/client';
import type { ReleaseStore } from '../adapters/database/releases.js';
import type { Plan } from '../engine/plan/plan.js';
import { contentKey, contentSources } from './content.js';

/** Temporal's shortest interval, and its shortest window for catching up. */
const SHORTEST_REFRESH_MS = 1000;
const SHORTEST_CATCH_UP_MS = 10_000;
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

interface Source {
  plan: Plan;
  name: string;
  refreshMs: number;
}

export const deleteSchedule = (client: Client, id: string): Promise<void> =>
  client.schedule
    .getHandle(id)
    .delete()
    .catch((error: unknown) => (error instanceof ScheduleNotFoundError ? undefined : Promise.reject(error)));

async function ensureSchedule({ client, releases, taskQueue }: SchedulesOptions, scheduleId: string, source: Source) {
  const { plan, name, refreshMs } = source;
  const [stored] = await releases.content([contentKey(plan, name)]);
  const action: ScheduleOptions['action'] = {
    type: 'startWorkflow',
    workflowType: 'refreshContent',
    workflowId: `content-${plan.name}-${name}-${plan.version}`,
    taskQueue,
    args: [{ version: plan.version, name }],
    workflowExecutionTimeout: REFRESH_TIMEOUT,
    staticSummary: `Refresh ${name} of ${plan.name}`,
  };
  try {
    await client.schedule.create({
      scheduleId,
      action,
      spec: { intervals: [{ every: Math.max(SHORTEST_REFRESH_MS, refreshMs) }] },
      // After an outage one refresh makes up for all that were missed.
      policies: { overlap: 'SKIP', catchupWindow: Math.max(SHORTEST_CATCH_UP_MS, refreshMs) },
      state: { triggerImmediately: (stored?.fetchedAt ?? 0) + refreshMs < Date.now() },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    // Written again, so that a Schedule does not keep an old payload key in use.
    await client.schedule.getHandle(scheduleId).update((schedule) => ({ ...schedule, action }));
  }
}

/** One Temporal Schedule for each content source of each version in use. */
export function contentSchedules(options: SchedulesOptions) {
  const { client, taskQueue, group } = options;
  const prefix = `content:${taskQueue}:${group}:`;
  /** Those that this process has made or found, since the server's list lags behind. */
  const known = new Set<string>();

  const sourcesOf = (plan: Plan) =>
    [...contentSources(plan)].map(([name, { source }]): [string, Source] => [
      `${prefix}${plan.name}:${name}:${plan.version}`,
      { plan, name, refreshMs: source.refreshMs },
    ]);

  async function listed(): Promise<Set<string>> {
    const ids = new Set<string>();
    for await (const { scheduleId } of client.schedule.list()) if (scheduleId.startsWith(prefix)) ids.add(scheduleId);
    return ids;
  }

  async function remove(id: string): Promise<void> {
    await deleteSchedule(client, id);
    known.delete(id);
  }

  /** Leaves exactly the Schedules of `plans`. With `keepOthers`, removes only those that this process knows. */
  function keepOnly(plans: Plan[], { keepOthers = false, timeoutMs = REQUEST_TIMEOUT_MS } = {}): Promise<void> {
    return client.withDeadline(Date.now() + timeoutMs, async () => {
      const wanted = new Map(plans.flatMap(sourcesOf));
      const existing = keepOthers ? new Set(known) : await listed();
      for (const [id, source] of wanted) {
        if (!known.has(id) || !existing.has(id)) await ensureSchedule(options, id, source);
        known.add(id);
      }
      await Promise.all([...new Set([...existing, ...known])].filter((id) => !wanted.has(id)).map(remove));
    });
  }

  return { keepOnly };
}
