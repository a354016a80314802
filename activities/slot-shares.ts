import { ApplicationFailure } from '@temporalio/activity';
import type { Logger } from '../adapters/logger.js';
import { NO_SLOT, notStarted } from '../engine/tools/attempts.js';
import type { Activities } from './types.js';

type SlowActivities = Pick<Activities, 'runTool' | 'deliverWebhook' | 'sendText'>;

const WARN_EVERY_MS = 60_000;
const BUSY = 'Too many requests to it are in flight.';

const refuse = () => Promise.reject(ApplicationFailure.create({ message: BUSY, type: NO_SLOT, category: 'BENIGN' }));

/**
 * The activities that wait on someone else's server, limited so that no tool, endpoint or carrier can fill a worker's
 * `slots`. Each may hold half of what the others leave. More is turned away before it begins, and comes back later.
 */
export function withSlotShares(activities: SlowActivities, slots: number, logger: Logger): SlowActivities {
  const held = new Map<string, number>();
  const warnedAt = new Map<string, number>();
  let free = slots;

  function take(target: string, count: number): void {
    held.set(target, (held.get(target) ?? 0) + count);
    free -= count;
  }

  async function within<T>(target: string, work: () => Promise<T>, turnAway: () => Promise<T>): Promise<T> {
    const inFlight = held.get(target) ?? 0;
    // The last slot is for bookkeeping.
    if (inFlight < free - 1) {
      take(target, 1);
      return work().finally(() => take(target, -1));
    }
    if (Date.now() >= (warnedAt.get(target) ?? 0) + WARN_EVERY_MS) {
      warnedAt.set(target, Date.now());
      logger.warn({ target, inFlight }, 'Work is waiting for a slow tool or endpoint');
    }
    return turnAway();
  }

  return {
    runTool: (request, attempt) =>
      within(
        `tool ${request.name} of version ${request.version}`,
        () => activities.runTool(request, attempt),
        async () => ({ result: notStarted(BUSY, NO_SLOT), retry: false }),
      ),
    deliverWebhook: (target, event) =>
      within(`webhook ${target.id} to ${target.host}`, () => activities.deliverWebhook(target, event), refuse),
    sendText: (request) => within('sms', () => activities.sendText(request), refuse),
  };
}
