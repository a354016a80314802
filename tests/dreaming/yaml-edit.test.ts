import { expect, it } from 'vitest';
import { applyEdit, valueIn } from '../../postflow/dreaming/yaml-edit.js';

const TEXT = `# The menu.
menu:
  choose: >-
    Press 1,
    or 2.
  wait:   2s   # Short.
  options:
    zero: &first { key: 1, aliases: [ a, b ] }
    one: {key: 1, aliases: [a, b,]}  # Flow style.
    two:
      aliases:
      - c # Block style.

      # About the key.
      key: 2
    three: *first
    four: { <<: *first, key: 4 }
    five: {}
  empty:

# The end.
`;
const edit = (path, change) => ({ file: 'flow.yaml', path: `menu.${path}`.split('.'), ...change });
const set = (value) => ({ op: 'set', value });
const append = (...values) => ({ op: 'append', values });
const remove = { op: 'remove' };

const CASES = [
  ['wait', set('6s'), '2s   #', '6s   #'],
  ['choose', set('Press # now: yes, {or} no'), '>-\n    Press 1,\n    or 2.', '"Press # now: yes, {or} no"'],
  ['empty', set(3), 'empty:', 'empty: 3'],
  ['models.classifier', set('groq/small'), 'empty:', 'empty:\n  models: { classifier: groq/small }'],
  ['options.one.aliases', append('b', 'true', 'x y'), 'a, b,]', 'a, b, "true", x y,]'],
  ['options.one.examples', append('hello'), 'b,]}', 'b,], examples: [hello]}'],
  ['options.two.aliases', append('d'), '# Block style.', '# Block style.\n      - d'],
  ['options.two.aliases', set(['z']), '\n      - c #', ' [z] #'],
  ['options.two.examples', append('hello'), 'key: 2', 'key: 2\n      examples: [hello]'],
  ['options.three.aliases', append('e'), 'three: *first', 'three: { key: 1, aliases: [ a, b, e ] }'],
  ['options.four.aliases', append('e'), 'key: 4 }', 'key: 4, aliases: [a, b, e] }'],
  ['options.five.key', set(5), 'five: {}', 'five: {key: 5}'],
  ['options.two.key', remove, '      key: 2\n', ''],
  ['options.four.key', set(4), '', ''],
  ['options.one.key', remove, '{key: 1, ', '{'],
];

it.each(CASES)('changes %s by %j, and no other byte', (path, change, from, to) => {
  expect(applyEdit(TEXT, edit(path, change))).toBe(TEXT.replace(from, to));
});

it.each(CASES)('keeps CRLF and a byte order mark around %s', (path, change, from, to) => {
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect(applyEdit(saved(TEXT), edit(path, change))).toBe(saved(TEXT.replace(from, to)));
});

it.each([
  ['a.n', set(2), 'n: 1', 'n: 2'],
  ['a.m', set(2), 'id: a', 'id: a\n    m: 2'],
  ['a', remove, '  - n: 1\n    id: a\n', ''],
  ['a.n', remove, 'n: 1\n    ', ''],
  ['b', remove, '  - { id: b }\n', ''],
  ['c', set({ id: 'c' }), '{ id: b }', '{ id: b }\n  - { id: c }'],
  ['a.n', { op: 'default', value: 2 }, '', ''],
])("names a list's item by its id: %s, %j", (path, change, from, to) => {
  const text = 'menu:\n  - n: 1\n    id: a\n  - { id: b }\n';
  expect(applyEdit(text, edit(path, change))).toBe(text.replace(from, to));
});

it('writes JSON into JSON', () => {
  const text = '{\r\n\t"menu": {\r\n\t\t"a": 1\r\n\t}\r\n}';
  expect(applyEdit(text, { ...edit('b.c', set('x\ny')), file: 'p.json' })).toBe(
    text.replace('1', '1,\r\n\t\t"b": { "c": "x\\ny" }'),
  );
});

it('adds to a file with no final newline', () => {
  expect(valueIn(applyEdit('\uFEFFa: 1', { file: 'f', path: ['b'], ...set('007') }), ['b'])).toBe('007');
});

it('says so when a merged key cannot be removed', () => {
  expect(() => applyEdit(TEXT, edit('options.four.aliases', remove))).toThrow(
    '"menu.options.four.aliases" cannot be edited in place',
  );
});

it.each([
  ['a value that an alias shares', 'menu: { a: &x { n: 1 }, b: *x }', 'a.n', set(2)],
  ['a list that a merge shares', 'menu: { a: &x { n: [p] }, b: { <<: *x } }', 'a.n', append('q')],
  ['an anchor that is still in use', 'menu: { a: &x { n: 1 }, b: *x }', 'a', remove],
  ["an alias whose copy would lose a number's plus", 'menu: { a: &x { to: +12025550100 }, b: *x }', 'b.n', set(2)],
])('refuses to edit %s', (_title, text, path, change) => {
  expect(() => applyEdit(text, edit(path, change))).toThrow(/cannot be edited in place\. An anchor/);
});

it('edits a file with hundreds of aliases, and beside a number with a leading zero', () => {
  const text = `menu: { pin: 007, a: &x [1], b: [${'*x, '.repeat(300)}], n: 1 }`;
  expect(applyEdit(text, edit('n', set(2)))).toBe(text.replace('n: 1', 'n: 2'));
});
