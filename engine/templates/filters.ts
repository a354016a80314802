import { isTruthy } from '../json.js';
import { hasSealed } from '../sealed.js';
import { speakDate, speakDigits, speakPhone, speakTime } from '../spoken.js';
import { type Filter, LIST_FILTERS } from './list-filters.js';

const spoken =
  (speak: (text: string, language: string) => string): Filter =>
  (value, { language }) =>
    value === null || hasSealed(String(value)) ? value : speak(String(value), language);

/** Python's `%` formatting, as far as `%s`, `%02d` and `%.2f`. */
const format: Filter = (pattern, { args }) => {
  const values = [...args];
  return String(pattern).replace(/%(0?)(\d{0,2})(?:\.(\d\d?))?([sdif%])/g, (_whole, zero, width, places, kind) => {
    if (kind === '%') return kind;
    const value = values.shift() ?? '';
    const text =
      kind === 'f' ? Number(value).toFixed(Number(places ?? 6)) : kind === 's' ? value : Math.trunc(Number(value));
    return String(text).padStart(Number(width), zero || ' ');
  });
};

/** Unlike Jinja's, it also replaces `none`, which is what an empty slot is. */
const fallBack: Filter = (value, { args: [fallback = '', ifFalsy], keywords }) =>
  value === null || ((ifFalsy || keywords.boolean) && !isTruthy(value)) ? fallback : value;

/** Riff's own filters, and those of Jinja that the library lacks. */
export const FILTERS = new Map<string, Filter>([
  ['as_digits', spoken(speakDigits)],
  ['as_date', spoken(speakDate)],
  ['as_time', spoken(speakTime)],
  ['as_phone', spoken(speakPhone)],
  ['default', fallBack],
  ['d', fallBack],
  ...LIST_FILTERS,
  ['format', format],
  ['round', (value, { args: [places] }) => Number(Number(value).toFixed(Number(places ?? 0)))],
  ['urlencode', (value) => encodeURIComponent(String(value ?? ''))],
]);

export const LIBRARY_FILTERS =
  'abs bool capitalize float indent int items join keys length lower replace reverse safe sort string title tojson trim upper values dictsort'.split(
    ' ',
  );
