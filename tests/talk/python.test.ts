import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePython } from '../../engine/python/parse.js';
import { renderText } from '../../engine/templates/render.js';

const rows = [
  { id: 1, price: 30, kind: 'a' },
  { id: 2, price: 10, kind: 'a' },
  { id: 3, price: 20, kind: 'b' },
];
const scope = {
  slots: { n: 3, name: 'Dana', zero: 0, yes: true },
  results: { r: { ok: true, data: { rows, empty: [] } } },
};

test.each([
  ['slots.name is not None', true],
  ['slots.missing is None', true],
  ['slots.zero is None', false],
  ['slots.zero or slots.name', 'Dana'],
  ['slots.name and results.r.data.empty', []],
  ['not slots.n == 4', true],
  ['1 < slots.n <= 3', true],
  ['1 < slots.n < 3', false],
  ['-slots.n', -3],
  ['slots.yes == 1', true],
  ["slots.n == '3'", false],
  ["slots.name in ('Dana',)", true],
  ["slots.name not  in ['Dana', 'x']", false],
  ["'an' in slots.name and 'rows' in results.r.data", true],
  ["'it\\'s'", "it's"],
  ["results.r.data.rows[-1]['id']", 3],
  ["unique(pluck(results.r.data.rows, 'kind'))", ['a', 'b']],
  ["min(pluck(results.r.data.rows, 'price'))", 10],
  ['first(results.r.data.rows).id', 1],
  ['len(slots.missing)', 0],
  ['all(results.r.data.empty)', null],
  ['not results.absent.ok', null],
  ['slots.missing > 3 or True', null],
  ['results.r.data.rows[9] or True', null],
  ['slots.yes == true', null],
  ['slots.constructor', null],
  ['constructor', null],
])('%s', (source, value) => {
  expect(parsePython(source).error).toBeUndefined();
  expect(parsePython(source).run(scope)).toEqual(value);
});

test.each([
  'slots.n + 1',
  'slots.name.lower()',
  'slots.__class__',
  'open("x")',
  'a if b else c',
  '{}',
  "'open",
  '',
  `${'('.repeat(2000)}1`,
  'a'.repeat(5000),
])('refuses case %#', (source) => {
  expect(parsePython(source).error).toBeDefined();
  expect(parsePython(source).run(scope)).toBeNull();
});

test('names the paths that it reads', () => {
  expect(parsePython('len(slots.a.b) > results.r.data[slots.c].d').paths).toEqual([
    ['slots', 'a', 'b'],
    ['results', 'r', 'data'],
    ['slots', 'c'],
  ]);
});

test('never throws, whatever it is given', () => {
  const token = fc.constantFrom(
    ...'slots results .n .r .data .rows [ ] ( ) , - not and or in is None 0 1.5 "a" == < len( min( pluck( first( \\ \''.split(
      ' ',
    ),
  );
  const runs = fc.property(
    fc.array(token, { maxLength: 9 }),
    (tokens) => parsePython(tokens.join(' ')).run(scope) !== undefined,
  );
  fc.assert(runs, { seed: 1, numRuns: 5000 });
});

test.each([
  [
    "{{ results.r.data.rows | selectattr('price', '>', slots.n * 5) | map(attribute='kind') | map('upper') | join }}",
    'AB',
  ],
  ["{{ (results.r.data.rows | min(attribute='price')).id }}", '2'],
  ["{{ results.r.data.rows | unique(attribute='kind') | list | length }}", '2'],
  ["{{ '%02d:%.1f %s' | format(5, 2, 'x') }}", '05:2.0 x'],
  ['{{ (results.r.data.empty | first).id }}{{ results.no.data.rows[0].id }}{{ slots.no | lower }}', ''],
  ['{{ slots.no | length }} {{ slots.no is defined }}', '0 false'],
  ['{% for row in results.no.data.rows %}x{% else %}none{% endfor %}', 'none'],
])('template %s', (template, text) => {
  expect(renderText(template, scope)).toBe(text);
});
