import type { Backlog, BacklogQueue } from '../../adapters/temporal/backlog.js';

export type BacklogLimits = Record<BacklogQueue, number>;

/** How long a task may wait for a worker before that is worth a warning. */
const BEHIND_AFTER_MS: BacklogLimits = { background: 10_000, promises: 10_000, archives: 60_000, analysis: 300_000 };

const WORK: Record<BacklogQueue, string> = {
  background: 'Promises and other work after calls',
  promises: 'Promises',
  archives: 'Archives',
  analysis: 'Backup transcripts and dreaming',
};

export interface BacklogReport extends Backlog {
  /** A sentence for operators, if the queue is behind. */
  warning: string | null;
}

export function judgeBacklog(backlog: Backlog, limits = BEHIND_AFTER_MS): BacklogReport {
  const { queue, tasks, oldestMs } = backlog;
  const warning = `${WORK[queue]} are waiting for a worker. Check that a background worker is running, or add one.`;
  return { ...backlog, warning: tasks > 0 && oldestMs >= limits[queue] ? warning : null };
}
