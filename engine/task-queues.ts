export interface TaskQueues {
  /** Calls, and the jobs that a caller waits for. */
  live: string;
  /** Every other workflow, and the activities of pre-flow, content and retention. */
  background: string;
  /** The activities of actions and webhooks. Like the next two it has slots of its own, which no other work can fill. */
  promises: string;
  archives: string;
  /** Backup transcripts and dreaming. */
  analysis: string;
}

export const QUEUE_KINDS = ['live', 'background', 'promises', 'archives', 'analysis'] as const;

const BACKGROUND_SUFFIX = '-background';

/** All of a deployment's queues, from the name of either of those that run workflows. */
export function taskQueuesNamed(name: string): TaskQueues {
  const live = name.endsWith(BACKGROUND_SUFFIX) ? name.slice(0, -BACKGROUND_SUFFIX.length) : name;
  return {
    live,
    background: `${live}${BACKGROUND_SUFFIX}`,
    promises: `${live}-promises`,
    archives: `${live}-archives`,
    analysis: `${live}-analysis`,
  };
}

/** Within a queue the lowest goes first. Temporal's default is 3, and activities inherit their workflow's. */
export const PRIORITY = {
  promise: { priorityKey: 2 },
  archive: { priorityKey: 4 },
  webhook: { priorityKey: 4 },
  /** So that a dream does not run out of time behind a day's transcripts. */
  dream: { priorityKey: 3 },
  /** Every callback that waits for a line keeps asking. */
  lineCheck: { priorityKey: 5 },
};
