import { isTruthy } from '../json.js';
import { type Filter, LIST_FILTERS } from './list-filters.js';
import { SPOKEN_FILTERS } from './spoken-filters.js';
import { TEXT_FILTERS } from './text-filters.js';

const round: Filter = (value, { args, keywords }) => {
  const places = Number(args[0] ?? keywords.precision ?? 0);
  const method = args[1] ?? keywords.method;
  if (method !== 'floor' && method !== 'ceil') return Number(Number(value).toFixed(places));
  return Math[method](Number(value) * 10 ** places) / 10 ** places;
};

/** Unlike Jinja's, it also replaces `none`, which is what an empty slot is. */
const fallBack: Filter = (value, { args: [fallback = '', ifFalsy], keywords }) =>
  value === null || ((ifFalsy || keywords.boolean) && !isTruthy(value)) ? fallback : value;

/** Riff's own filters, and those of Jinja that the library lacks. */
export const FILTERS = new Map<string, Filter>([
  ...SPOKEN_FILTERS,
  ['default', fallBack],
  ['d', fallBack],
  ...LIST_FILTERS,
  ...TEXT_FILTERS,
  ['round', round],
  ['urlencode', (value) => encodeURIComponent(String(value ?? ''))],
]);

export const LIBRARY_FILTERS =
  'abs bool capitalize float indent int items keys lower replace reverse safe sort string title tojson trim upper values dictsort'.split(
    ' ',
  );

/** The library's filters that take only text, where Jinja's take a number or `none` as well. */
export const FILTERS_OF_TEXT = new Set(['capitalize', 'indent', 'lower', 'replace', 'title', 'trim', 'upper']);
