import { Context } from '@temporalio/activity';

const HEARTBEAT_EVERY_MS = 3000;

/** So that a killed worker's activity is retried in seconds, however long the work may take. */
export async function withHeartbeat<T>(work: () => Promise<T>, everyMs = HEARTBEAT_EVERY_MS): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), everyMs);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
