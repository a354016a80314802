import { UsageError } from '../adapters/user-error.js';
import { readOrder } from '../engine/actions/orders.js';

/** The time that `--now` gives. With no offset it is a time in the flow's zone, never in this machine's. */
export function parseNow(text: string | undefined, timezone: string): number {
  const now = Date.now();
  if (text === undefined) return now;
  const order = /^\d{4}-/.test(text) && readOrder('wait', { until: text }, { now, timezone, language: 'en-US' });
  if (order && 'until' in order) return order.until;
  throw new UsageError(`--now takes a date and time such as 2026-03-02T09:30 or 2026-03-02T17:30:00Z, not "${text}".`);
}
