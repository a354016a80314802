import { isJsonObject, type Json } from '../json.js';
import { speakingOf } from '../languages/speaking.js';
import type { SlotType } from '../plan/plan.js';
import { forReadBack, hasSealed } from '../sealed.js';
import { addressOf } from '../values/address.js';
import { currencyOf } from '../values/countries.js';

/** `pay_bill` as "pay bill". */
export const speakName = (name: string): string => name.replace(/[_-]+/g, ' ').trim();

/** A value as a person would say it. A sealed one carries its own spoken form. */
export function speakValue(shape: SlotType | undefined, value: Json, language: string): string {
  const speak = speakingOf(language);
  if (value === null) return '';
  if (typeof value === 'boolean') return speak.yesNo(value);
  if (Array.isArray(value)) return speak.list(value.map((item) => speakValue(shape, item, language)));
  if (isJsonObject(value) && shape?.type === 'address') return speak.address(addressOf(value), language);
  if (isJsonObject(value)) return speakValue(undefined, Object.values(value), language);
  // Binary fractions leave a tail, as in 0.1 + 0.2, that nobody should hear.
  const text = String(
    typeof value === 'number' && !Number.isInteger(value) ? Number(Number(value.toFixed(12)).toPrecision(14)) : value,
  );
  if (hasSealed(text)) return text;
  switch (shape?.type) {
    case 'digits':
    case 'code':
      return speak.digits(text);
    case 'phone':
      return speak.phone(text, language);
    case 'date':
      return speak.date(text, language, shape.range === 'future');
    case 'time':
      return /^\d\d:\d\d$/.test(text) ? speak.clock(Number(text.slice(0, 2)) * 60 + Number(text.slice(3))) : text;
    case 'money':
      return Number.isFinite(Number(text)) && text.trim()
        ? speak.money(Number(text), shape.currency ?? currencyOf(language))
        : text;
    case 'email':
      return speak.email(text);
    case 'enum':
      return speakName(text);
    default:
      return text;
  }
}

/** A value as it is said to be confirmed. What sounds the same in several spellings is spelled out. */
export function speakReadBack(shape: SlotType | undefined, value: Json, language: string): string {
  const spoken = speakValue(shape, value, language);
  if (typeof value !== 'string') return spoken;
  return hasSealed(value) ? forReadBack(value) : speakingOf(language).spelled(shape?.type, value, spoken);
}
