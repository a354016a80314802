import { UsageError } from '../adapters/user-error.js';
import { instantOf } from '../engine/time/local-time.js';

/** The value of `--now`. A time with no offset is in the flow's zone, never the host's; a bare date is its midday. */
export function parseNow(text: string | undefined, timezone: string, name = '--now'): number {
  if (text === undefined) return Date.now();
  const [, date = '', hours = '12', minutes = '0', seconds = '0', offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(text) ?? [];
  const midnight = Date.parse(`${date}T00:00:00Z`);
  const real = !Number.isNaN(midnight) && new Date(midnight).toISOString().startsWith(date);
  if (!real || Number(hours) > 23 || Number(minutes) > 59 || Number.isNaN(Date.parse(offset ? text : date))) {
    throw new UsageError(`${name} ${text} is not a time. Write it like 2026-03-03T09:00:00Z.`);
  }
  if (offset) return Date.parse(text);
  return instantOf(date, Number(hours) * 60 + Number(minutes), timezone) + Math.round(Number(seconds) * 1000);
}
