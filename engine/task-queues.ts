export interface TaskQueues {
  /** Calls, and the jobs that a caller waits for. */
  live: string;
  /** Pre-flow, content, archives, deferred actions: work that must never delay a call. */
  background: string;
}

const BACKGROUND_SUFFIX = '-background';

/** Both of a deployment's queues, from the name of either. */
export function taskQueuesNamed(name: string): TaskQueues {
  const live = name.endsWith(BACKGROUND_SUFFIX) ? name.slice(0, -BACKGROUND_SUFFIX.length) : name;
  return { live, background: `${live}${BACKGROUND_SUFFIX}` };
}
