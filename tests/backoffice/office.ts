import { expect } from 'vitest';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { eventually } from '../support/calls.js';

/** The staff queue of a running stack. */
export async function officeOf({ context }) {
  const queue = createActionQueue({ database: await context.database(), temporal: context.temporal });
  /** Waits for an entry of a call that looks like `shape`. */
  const entry = (callId, shape) =>
    eventually(async () => {
      const entries = await queue.list({ callId });
      const wanted = expect.objectContaining(shape);
      expect(entries).toContainEqual(wanted);
      return queue.get(entries.find((one) => wanted.asymmetricMatch(one)).id);
    });
  return { queue, entry };
}

/** A callee who presses a key as soon as the prompt begins, and hangs up once that has cut it short. */
export const presses = (key) => async (leg) => {
  await leg.until(() => leg.playedMs > 0);
  const { clears } = leg;
  leg.press(key);
  await leg.until(() => leg.clears > clears);
  leg.hangUp();
};
