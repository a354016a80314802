import { parsePhoneNumberFromString } from 'libphonenumber-js/min';
import { isJsonObject, type Json } from './json.js';
import type { SlotType } from './plan.js';
import { hasSealed } from './sealed.js';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const EMAIL_MARKS: Record<string, string> = { '@': 'at', '.': 'dot', _: 'underscore', '-': 'dash', '+': 'plus' };

const regionOf = (language: string): string => language.split('-')[1]?.toUpperCase() ?? 'US';

/** `pay_bill` as "pay bill". */
export const speakName = (name: string): string => name.replace(/[_-]+/g, ' ').trim();

export function speakList(items: string[], joiner = 'and'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${joiner} ${items.at(-1)}`;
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

export function speakDate(text: string, language: string, withWeekday = false): string {
  const day = new Date(`${/^\d{4}-\d\d-\d\d/.exec(text)?.[0]}T00:00:00Z`);
  if (Number.isNaN(day.getTime())) return text;
  const number = day.getUTCDate();
  const ordinal = number + ((number < 11 || number > 13 ? ['th', 'st', 'nd', 'rd'][number % 10] : undefined) ?? 'th');
  const month = MONTHS[day.getUTCMonth()];
  const date = ['US', 'CA'].includes(regionOf(language)) ? `${month} ${ordinal}` : `the ${ordinal} of ${month}`;
  return `${withWeekday ? `${DAYS[day.getUTCDay()]}, ` : ''}${date}, ${day.getUTCFullYear()}`;
}

export function speakTime(text: string): string {
  const [, hours, minutes] = /(?:^|T)(\d\d):(\d\d)/.exec(text) ?? [];
  if (hours === undefined) return text;
  const hour = Number(hours);
  return `${hour % 12 || 12}${minutes === '00' ? '' : `:${minutes}`} ${hour < 12 ? 'AM' : 'PM'}`;
}

/** Rounded down to one unit, so that there are few different sentences to render. */
export function speakAge(ms: number): string {
  const units = [
    ['day', 86_400_000],
    ['hour', 3_600_000],
    ['minute', 60_000],
  ] as const;
  const [unit, size] = units.find(([, unitMs]) => ms >= unitMs) ?? [];
  if (!size) return 'less than a minute';
  const count = Math.floor(ms / size);
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** A value as a person would say it. A sealed one carries its own spoken form. */
export function speakValue(shape: SlotType | undefined, value: Json, language: string): string {
  if (value === null) return '';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return speakList(value.map((item) => speakValue(shape, item, language)));
  if (isJsonObject(value)) return speakValue(undefined, Object.values(value), language);
  // Binary fractions leave a tail, as in 0.1 + 0.2, that nobody should hear.
  const text = String(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(14)) : value);
  if (hasSealed(text)) return text;
  switch (shape?.type) {
    case 'digits':
      return speakDigits(text);
    case 'phone':
      return speakPhone(text, language);
    case 'date':
      return speakDate(text, language, shape.range === 'future');
    case 'time':
      return speakTime(text);
    case 'email':
      return text.replace(/[@._+-]/g, (mark) => ` ${EMAIL_MARKS[mark]} `).replace(/ +/g, ' ');
    case 'enum':
      return speakName(text);
    default:
      return text;
  }
}
