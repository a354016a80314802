import { numbersLeft } from '../../engine/actions/starts.js';
import { normalNumber } from '../../engine/tools/phone-number.js';
import type { Evidence, Manifest } from './types.js';

/** A sensitive number is sealed or masked here, and so is no number. */
const inE164 = (numbers: (string | null | undefined)[]): string[] =>
  numbers.flatMap((number) => (number && normalNumber(number)) || []);

/** What the `phone` slots held at the end. It reads the trace, which today's `step` might not give again. */
export function numbersLeftIn({ record, events }: Evidence): string[] {
  const slots = { ...record.start.slots };
  for (const event of events) {
    if (event.type === 'line_attached') Object.assign(slots, event.slots);
    if (event.type === 'slot_write') slots[event.slot] = event.new;
  }
  return inE164(numbersLeft(record.start, slots));
}

/** Whose call it was: the other party's number first, never the business's own, and then those that they left. */
export function numbersOf(
  call: Pick<Manifest, 'direction' | 'from' | 'to'> | undefined,
  evidence: Evidence | undefined,
  more: string[] = [],
): string[] {
  const other = call?.direction === 'inbound' ? call.from : call?.to;
  return [...inE164([other, ...more]), ...(evidence ? numbersLeftIn(evidence) : [])];
}
