import type { Json } from '../json.js';
import { grouped } from '../values/figures.js';
import type { Filter } from './list-filters.js';

export const printPlain = (value: Json): string =>
  value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);

function formatted(value: Json, kind: string, places: string | undefined): string {
  if (kind === 'f') return Number(value).toFixed(Number(places ?? 6));
  return kind === 'd' || kind === 'i' ? String(Math.trunc(Number(value))) : printPlain(value);
}

/** Python's `%` formatting, as far as `%s`, `%02d` and `%.2f`. */
export function percentFormat(pattern: string, args: Json[]): string {
  const values = [...args];
  return pattern.replace(/%(0?)(\d{0,2})(?:\.(\d\d?))?([sdif%])/g, (_whole, zero, width, places, kind) =>
    kind === '%' ? kind : formatted(values.shift() ?? '', kind, places).padStart(Number(width), zero || ' '),
  );
}

/** Python's `str.format`, as far as `{}`, `{0}`, `{name}`, `{:02d}` and `{:,.2f}`. */
const braceFormat: Filter = (pattern, { args, keywords }) => {
  let next = 0;
  return String(pattern).replace(
    /\{(\w*)(?::(0?)(\d{0,2})(,?)(?:\.(\d\d?))?([sdf]?))?\}/g,
    (_whole, name, zero, width, comma, places, kind) => {
      const value = Object.hasOwn(keywords, name) ? keywords[name] : args[name === '' ? next++ : Number(name)];
      const text = formatted(value ?? null, kind, places);
      return (comma ? grouped(text) : text).padStart(Number(width ?? 0), zero || ' ');
    },
  );
};

/** As in Jinja, it cuts between words, and leaves alone a text that is only a little too long. */
const truncate: Filter = (value, { args, keywords }) => {
  const text = printPlain(value);
  const length = Number(args[0] ?? keywords.length ?? 255);
  const end = String(args[2] ?? keywords.end ?? '...');
  if (text.length <= length + Number(args[3] ?? keywords.leeway ?? 5)) return text;
  const kept = text.slice(0, Math.max(0, length - end.length));
  const space = args[1] || keywords.killwords ? -1 : kept.lastIndexOf(' ');
  return (space < 0 ? kept : kept.slice(0, space)) + end;
};

export const TEXT_FILTERS: [string, Filter][] = [
  ['format', (pattern, { args }) => percentFormat(String(pattern), args)],
  ['truncate', truncate],
];

/** Python's methods of a string that the library lacks. */
export const TEXT_METHODS = new Map<string, Filter>([
  ['format', braceFormat],
  ['join', (separator, { args: [items = null], apply }) => apply('join', items, [separator])],
]);
