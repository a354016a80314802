import { parsePhoneNumberFromString } from 'libphonenumber-js/min';
import type { SlotType } from '../../../plan/plan.js';
import { DAYS, MONTHS, ordinalOf } from '../../../time/written-time.js';
import type { Address } from '../../../values/address.js';
import { countryOf, putsMonthFirst, regionOf } from '../../../values/countries.js';

export function speakList(items: string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

/** One character at a time, with a pause at each separator and within long runs. */
export function speakDigits(text: string): string {
  return (text.match(/[\p{L}\p{N}]+/gu) ?? [])
    .flatMap((run) => (run.length <= 5 ? [run] : (run.match(run.length % 4 ? /.{4}$|.{1,3}/gu : /.{4}/gu) ?? [])))
    .map((group) => [...group].join(' '))
    .join(', ');
}

export function speakPhone(text: string, language: string): string {
  const phone = parsePhoneNumberFromString(text);
  if (!phone) return speakDigits(text);
  const region = regionOf(language);
  const domestic = phone.country === region || (phone.countryCallingCode === '1' && ['US', 'CA'].includes(region));
  return domestic ? speakDigits(phone.formatNational()) : `plus ${speakDigits(phone.formatInternational())}`;
}

export function speakAddress({ street, unit, city, region, postal_code }: Address, language: string): string {
  const state = countryOf(language).regions?.get(region ?? '') ?? region;
  const lines = [street, unit].map((line) => line?.replace(/\b(\d+)([A-Z])\b/g, '$1 $2').replace(/^PO\b/, 'P O'));
  return [...lines, city, state, postal_code && speakDigits(postal_code)].filter(Boolean).join(', ');
}

export function speakDate(date: string, language: string, withWeekday = false): string {
  const day = new Date(`${date}T00:00:00Z`);
  if (Number.isNaN(day.getTime()) || !day.toISOString().startsWith(date)) return date;
  const ordinal = ordinalOf(day.getUTCDate());
  const month = MONTHS[day.getUTCMonth()];
  const spoken = putsMonthFirst(language) ? `${month} ${ordinal}` : `the ${ordinal} of ${month}`;
  return `${withWeekday ? `${DAYS[day.getUTCDay()]}, ` : ''}${spoken}, ${day.getUTCFullYear()}`;
}

export function speakClock(minutes: number): string {
  const [hour, minute] = [Math.floor(minutes / 60) % 24, minutes % 60];
  if (hour === 0 && minute === 0) return 'midnight';
  return `${hour % 12 || 12}${minute === 0 ? '' : `:${String(minute).padStart(2, '0')}`} ${hour < 12 ? 'AM' : 'PM'}`;
}

export function speakAge(ms: number): string {
  const units = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });
  const [unit, size] = units.find(([, unitMs]) => ms >= unitMs) ?? [];
  if (!size) return 'less than a minute';
  const count = Math.floor(ms / size);
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

const MARKS: Record<string, string> = { "'": 'apostrophe', '’': 'apostrophe', '-': 'hyphen' };
const EMAIL_MARKS: typeof MARKS = { ...MARKS, '@': 'at', '-': 'dash', '.': 'dot', _: 'underscore', '+': 'plus' };
const ALPHABET =
  'Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliet Kilo Lima Mike November Oscar Papa Quebec Romeo Sierra Tango Uniform Victor Whiskey X-ray Yankee Zulu'.split(
    ' ',
  );

const spell = (word: string, marks: Record<string, string>): string =>
  [...word].map((character) => marks[character] ?? character.toUpperCase()).join(' ');

export const speakEmail = (text: string): string =>
  text.replace(/[@._+-]/g, (mark) => ` ${EMAIL_MARKS[mark]} `).replace(/ +/g, ' ');

export function speakSpelled(type: SlotType['type'] | undefined, value: string, spoken: string): string {
  switch (type) {
    case 'name': {
      const words = value.normalize().match(/[\p{L}\p{M}'’-]+/gu) ?? [];
      return `${spoken}, spelled ${words.map((word) => spell(word, MARKS)).join(', ')}`;
    }
    case 'email': {
      const [local = '', domain = ''] = value.split('@');
      return `${spell(local, EMAIL_MARKS)}, ${speakEmail(`@${domain}`).trim()}`;
    }
    case 'code': {
      // On a phone line B, D and P are all but the same.
      const words = [...value.toUpperCase()].map(
        (character) => ALPHABET.find((word) => word[0] === character) ?? character,
      );
      return /[a-z]/i.test(value) ? `${spoken}, that's ${words.join(', ')}` : spoken;
    }
    default:
      return spoken;
  }
}
