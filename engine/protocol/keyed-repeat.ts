import type { CallerEvent } from '../call/input.js';
import type { Json } from '../json.js';
import type { SlotType } from '../plan/plan.js';

export type Press = Extract<CallerEvent, { type: 'dtmf' }>;

/** Shorter than this, the end of a phone number is not the number. */
const LOCAL_NUMBER_DIGITS = 7;

/** The ways in which a caller may key a value. */
export function keyingsOf({ type }: SlotType, value: Json | undefined): string[] {
  if (typeof value === 'number') {
    const plain = [String(value), ...(type === 'money' ? [value.toFixed(2)] : [])];
    return plain.flatMap((one) => [one, one.replace(/^0\./, '.')]).map((one) => one.replace('.', '*'));
  }
  if (typeof value !== 'string') return [];
  const [first = '', second = '', third = ''] = value.match(/\d+/g) ?? [];
  const short = (part: string) => [part, part.replace(/^0/, '')];
  switch (type) {
    case 'digits':
    case 'code':
      return [value.replace(/\D/g, '')];
    case 'phone':
      return [...first.slice(LOCAL_NUMBER_DIGITS - 1)].flatMap((_, from) => [
        first.slice(from),
        `0${first.slice(from)}`,
      ]);
    case 'date':
      return [first, first.slice(2), ''].flatMap((year) => [...short(second + third + year), third + second + year]);
    case 'time': {
      const hours = [first, String(Number(first) % 12 || 12).padStart(2, '0')].flatMap(short);
      return hours.flatMap((hour) => (second === '00' ? [hour, hour + second] : hour + second));
    }
    default:
      return [];
  }
}

/** Follows keys that may be the value which the caller has just said. */
export class KeyedRepeat {
  keyed = '';
  /** The keys since the value was last whole. If it never becomes whole, they were meant for something else. */
  unproven: Press[] = [];

  constructor(
    private readonly keyings: string[],
    /** When the words were taken, and then when the last key came. */
    public at: number,
  ) {}

  get whole(): boolean {
    return this.keyed !== '' && this.unproven.length === 0;
  }

  /** The number of keys in the longest way of keying the value that goes on with this key, or 0. */
  lengthWith(key: string): number {
    return Math.max(0, ...this.keyings.map((keys) => (keys.startsWith(this.keyed + key) ? keys.length : 0)));
  }

  add(press: Press, now: number): void {
    this.keyed += press.key;
    this.unproven = this.keyings.includes(this.keyed) ? [] : [...this.unproven, press];
    this.at = now;
  }
}
