import { expect } from 'vitest';
import { queryRecord } from '../../adapters/temporal/call-runs.js';
import { createActionQueue } from '../../postflow/actions/queue.js';
import { eventually } from '../support/calls.js';

/** The staff queue of a running stack. */
export async function staffQueueOf({ context }) {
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

/** A callee who presses a key once the flow has begun, and so not at a line that asks them to hold, and then hangs up. */
export const presses =
  ({ client }, key) =>
  async (leg) => {
    const { call } = JSON.parse(Buffer.from(leg.clientState, 'base64').toString());
    const recorded = (...types) =>
      eventually(async () => {
        const { journal } = await queryRecord(client, `call-${call}`);
        expect(journal.map(({ type }) => type)).toEqual(expect.arrayContaining(types));
      });
    await recorded('attach', 'answered_by');
    leg.press(key);
    await recorded('dtmf');
    leg.hangUp();
  };
