import type { Json } from '../json.js';
import { hasSealed } from '../sealed.js';
import { speakDate, speakDigits, speakPhone, speakTime } from '../spoken.js';
import { TemplateError } from './syntax.js';

type Filter = (value: Json, args: Json[], language: string) => Json;

const spoken =
  (speak: (text: string, language: string) => string): Filter =>
  (value, _args, language) =>
    value === null || hasSealed(String(value)) ? value : speak(String(value), language);

function listOf(value: Json): Json[] {
  if (!Array.isArray(value)) throw new TemplateError('min, max and sum need a list');
  return value;
}

const extreme =
  (sign: 1 | -1): Filter =>
  (value) =>
    listOf(value).reduce<Json>(
      (best, item) => (best === null || (item !== null && item > best === sign > 0) ? item : best),
      null,
    );

/** Unlike Jinja's, it also replaces `none`, which is what an empty slot is. */
const fallBack: Filter = (value, [fallback = '', ifFalsy]) =>
  value === null || (ifFalsy && !value) ? fallback : value;

/** Riff's own filters, and those of Jinja that the library lacks. */
export const FILTERS = new Map<string, Filter>([
  ['as_digits', spoken(speakDigits)],
  ['as_date', spoken(speakDate)],
  ['as_time', spoken(speakTime)],
  ['as_phone', spoken(speakPhone)],
  ['default', fallBack],
  ['d', fallBack],
  ['min', extreme(-1)],
  ['max', extreme(1)],
  ['sum', (value) => listOf(value).reduce<number>((total, item) => total + Number(item), 0)],
  ['round', (value, [places]) => Number(Number(value).toFixed(Number(places ?? 0)))],
  ['urlencode', (value) => encodeURIComponent(String(value ?? ''))],
]);

export const LIBRARY_FILTERS =
  'abs bool capitalize first float indent int items join keys last length list lower map rejectattr replace reverse safe selectattr sort string title tojson trim unique upper values dictsort'.split(
    ' ',
  );
