import { parsePhoneNumberFromString } from 'libphonenumber-js/min';
import { isJsonObject, type Json } from '../../../json.js';
import type { SlotType } from '../../../plan/plan.js';
import { hasSealed } from '../../../sealed.js';
import { DAYS, MONTHS } from '../../../time/written-time.js';
import { type Address, addressOf } from '../../../values/address.js';
import { countryOf, regionOf } from '../../../values/countries.js';
import { speakMoney } from './money.js';

const EMAIL_MARKS: Record<string, string> = { '@': 'at', '.': 'dot', _: 'underscore', '-': 'dash', '+': 'plus' };

export const putsMonthFirst = (language: string): boolean => ['US', 'CA'].includes(regionOf(language));

const REGION_CURRENCIES: Record<string, string> = {
  CA: 'CAD',
  GB: 'GBP',
  IE: 'EUR',
  MT: 'EUR',
  AU: 'AUD',
  NZ: 'NZD',
  IN: 'INR',
  ZA: 'ZAR',
  SG: 'SGD',
  HK: 'HKD',
  PH: 'PHP',
  NG: 'NGN',
  MX: 'MXN',
  US: 'USD',
};

/** The ISO 4217 code of the money that is used in the language's region. */
export const currencyOf = (language: string): string => REGION_CURRENCIES[regionOf(language)] ?? 'USD';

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

function speakAddress({ street, unit, city, region, postal_code }: Address, language: string): string {
  const state = countryOf(language).regions?.get(region ?? '') ?? region;
  const lines = [street, unit].map((line) => line?.replace(/\b(\d+)([A-Z])\b/g, '$1 $2').replace(/^PO\b/, 'P O'));
  return [...lines, city, state, postal_code && speakDigits(postal_code)].filter(Boolean).join(', ');
}

export const ordinalOf = (number: number): string =>
  number + ((Math.floor(number / 10) % 10 !== 1 && ['th', 'st', 'nd', 'rd'][number % 10]) || 'th');

/** `date` is YYYY-MM-DD. Other text is said as it stands. */
export function speakDate(date: string, language: string, withWeekday = false): string {
  const day = new Date(`${date}T00:00:00Z`);
  if (Number.isNaN(day.getTime()) || !day.toISOString().startsWith(date)) return date;
  const ordinal = ordinalOf(day.getUTCDate());
  const month = MONTHS[day.getUTCMonth()];
  const spoken = putsMonthFirst(language) ? `${month} ${ordinal}` : `the ${ordinal} of ${month}`;
  return `${withWeekday ? `${DAYS[day.getUTCDay()]}, ` : ''}${spoken}, ${day.getUTCFullYear()}`;
}

/** `minutes` after midnight. */
export function speakClock(minutes: number): string {
  const [hour, minute] = [Math.floor(minutes / 60) % 24, minutes % 60];
  if (hour === 0 && minute === 0) return 'midnight';
  return `${hour % 12 || 12}${minute === 0 ? '' : `:${String(minute).padStart(2, '0')}`} ${hour < 12 ? 'AM' : 'PM'}`;
}

/** `time` is HH:MM. Other text is said as it stands. */
export function speakTime(time: string): string {
  const [, hours, minutes] = /^(\d\d):(\d\d)$/.exec(time) ?? [];
  return hours === undefined ? time : speakClock(Number(hours) * 60 + Number(minutes));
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
  if (isJsonObject(value) && shape?.type === 'address') return speakAddress(addressOf(value), language);
  if (isJsonObject(value)) return speakValue(undefined, Object.values(value), language);
  // Binary fractions leave a tail, as in 0.1 + 0.2, that nobody should hear.
  const text = String(
    typeof value === 'number' && !Number.isInteger(value) ? Number(Number(value.toFixed(12)).toPrecision(14)) : value,
  );
  if (hasSealed(text)) return text;
  switch (shape?.type) {
    case 'digits':
    case 'code':
      return speakDigits(text);
    case 'phone':
      return speakPhone(text, language);
    case 'date':
      return speakDate(text, language, shape.range === 'future');
    case 'time':
      return speakTime(text);
    case 'money':
      return Number.isFinite(Number(text)) && text.trim()
        ? speakMoney(Number(text), shape.currency ?? currencyOf(language))
        : text;
    case 'email':
      return text.replace(/[@._+-]/g, (mark) => ` ${EMAIL_MARKS[mark]} `).replace(/ +/g, ' ');
    case 'enum':
      return speakName(text);
    default:
      return text;
  }
}
