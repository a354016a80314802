import type { Logger } from '../../adapters/logger.js';
import { messageOf } from '../../adapters/user-error.js';

/** Runs `work` now, and again `everyMs` after each time, until told to stop. A failure that lasts is logged once. */
export function repeat(work: () => Promise<void>, everyMs: number, logger: Logger, failure: string): () => void {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  let lastError: string | undefined;
  async function round(): Promise<void> {
    try {
      await work();
      lastError = undefined;
    } catch (err) {
      if (messageOf(err) !== lastError && !isStopped) logger.warn({ err }, failure);
      lastError = messageOf(err);
    }
    if (!isStopped) timer = setTimeout(round, everyMs).unref();
  }
  void round();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}
