import { setTimeout as sleep } from 'node:timers/promises';

/** What `work` gives, or undefined if that takes longer than `ms`. The work goes on either way. */
export const atMost = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

interface RetryOptions {
  everyMs: number;
  timeoutMs: number;
  /** Default: every error. */
  when?(error: unknown): boolean;
}

/** Tries until `work` succeeds. Once the time is up, it rejects with the last error. */
export async function retry<T>(work: () => T | Promise<T>, { everyMs, timeoutMs, when }: RetryOptions): Promise<T> {
  for (const giveUpAt = Date.now() + timeoutMs; ; await sleep(everyMs)) {
    try {
      return await work();
    } catch (error) {
      if (Date.now() > giveUpAt || when?.(error) === false) throw error;
    }
  }
}
