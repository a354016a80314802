import { setTimeout as sleep } from 'node:timers/promises';

/** For what only polling can see. The limit is there to catch a hang, not to measure. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const giveUpAt = Date.now() + 90_000; ; await sleep(200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
    }
  }
}
