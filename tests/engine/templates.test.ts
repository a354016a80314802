import { describe, expect, test } from 'vitest';
import { inspectExpression, inspectTemplate } from '../../engine/templates/inspect.js';
import { evaluate, renderText, renderValues, TemplateError } from '../../engine/templates/render.js';

const scope = { slots: { name: 'Ada', empty: null, count: 3, day: '2027-01-05', tags: ['a', 'b'] } };

describe('expressions', () => {
  test.each([
    ['slots.count + 1', 4],
    ['slots.empty is none', true],
    ['slots.missing.deeper', null],
    ["slots.day > '2026-12-31'", true],
    ["slots.empty in ['a']", false],
    ["slots.empty not in ['a']", true],
    ["'a' in slots.tags", true],
    ["slots.name ~ slots.empty ~ '!'", 'Ada!'],
    ["slots.empty | default('nobody')", 'nobody'],
    ['[3, 1, 2] | max', 3],
    ['[3, 1, 2] | min', 1],
    ['(10 / 3) | round(1)', 3.3],
    ["'02139' | as_digits", '0 2 1 3 9'],
    ["'+12025550142' | as_phone", '2 0 2, 5 5 5, 0 1 4 2'],
    ['slots.day | as_date', 'January 5th, 2027'],
    ["'text'", 'text'],
    ["slots.tags == ['a', 'b']", true],
    ['slots.tags != []', true],
    [
      '[slots.count is divisibleby(3), slots.count is not eq 3, slots.tags | length is gt 1 and true]',
      [true, false, true],
    ],
    ["slots.empty is none and (slots.name is in(['Ada']))", true],
    ['slots.empty == 0', false],
    ['[1 < slots.count < 5, 4 < slots.count < 9, 1 < slots.count < 2]', [true, false, false]],
    ['[slots.empty | lower, slots.empty | length, slots.empty | int, slots.empty[:2]]', ['', 0, 0, null]],
    ["slots.count | trim | replace('3', 'three')", 'three'],
    ["[{'n': 1}, {'n': 2}] | join(' or ', attribute='n')", '1 or 2'],
    ["slots.tags | map('replace', 'a', 'z') | join", 'zb'],
    ["', '.join(slots.tags)", 'a, b'],
    ["'%02d:%s' % (slots.count, 'x')", '03:x'],
    ["'{} owes {:,.2f} by {when}'.format(slots.name, 12000, when='May')", 'Ada owes 12,000.00 by May'],
    ["[{'3': 'c'}[slots.count], {'a': 1}[slots.empty], {'a': 1}.get(slots.empty, 2)]", ['c', null, 2]],
    ["2.7 | round(0, 'floor')", 2],
    ["'one two three four five' | truncate(12)", 'one two...'],
    ["{'a': slots.tags}", { a: ['a', 'b'] }],
  ])('%s', (expression, expected) => expect(evaluate(expression, scope)).toEqual(expected));

  test('the host clock and the prototype chain are out of reach', () => {
    expect(() => evaluate("strftime_now('%Y')", scope)).toThrow(TemplateError);
    expect(evaluate('constructor', scope)).toBeNull();
    expect(evaluate('slots.constructor', scope)).toBeNull();
  });
});

describe('templates', () => {
  test('a block tag at the end of a line does not join two words', () => {
    expect(renderText('{% if slots.name %}Hello{% endif %}\nthere', scope)).toBe('Hello\nthere');
    expect(renderText('Hello\n{% if slots.name %}\nthere\n{% endif %}\n', scope)).toBe('Hello\nthere\n');
  });

  test('one expression keeps its type, and anything more is text', () => {
    const values = {
      n: '{{ slots.count }}',
      text: '{{ slots.count }} left',
      deep: [{ tags: '{{ slots.tags }}' }],
      fixed: 7,
    };
    expect(renderValues(values, scope)).toEqual({ n: 3, text: '3 left', deep: [{ tags: ['a', 'b'] }], fixed: 7 });
  });

  test("a caller's words are never read as a template", () => {
    expect(renderText('You said {{ slots.name }}', { slots: { name: '{{ 6 * 7 }}' } })).toBe('You said {{ 6 * 7 }}');
  });

  test("escaping reaches every printed value and none of the author's text", () => {
    const template = '/a b/{% for tag in tags %}{{ tag }}&{% endfor %}';
    expect(renderText(template, { tags: ['x/y', '?'] }, { escape: encodeURIComponent })).toBe('/a b/x%2Fy&%3F&');
  });

  test.each([
    '{% for a in range(1000) %}{% for b in range(1000) %}{% for c in range(1000) %}{% endfor %}{% endfor %}{% endfor %}',
    '{{ range(1000000000) }}',
    "{% set n = namespace(s='xx') %}{% for a in range(60) %}{% set n.s = n.s + n.s %}{% endfor %}",
    '{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}',
  ])('runaway work is refused: %s', (template) => expect(() => renderText(template, {})).toThrow(TemplateError));
});

describe('inspection', () => {
  test('lists free names, and leaves out bound ones, members, filters and methods', () => {
    const { paths } = inspectTemplate(
      '{% for x in results.list.rows %}{{ x.a | upper }}{% endfor %}{{ content[slots.topic] }}{{ slots.name.lower() }}',
    );
    expect(paths).toEqual([['results', 'list', 'rows'], ['content'], ['slots', 'topic'], ['slots', 'name']]);
  });

  test.each([
    [inspectTemplate('{% if a %}x'), /not closed|Unknown statement|Expected/],
    [inspectTemplate('{{ a | shout }}'), /no filter "shout"/],
    [inspectExpression('a is empty'), /no test "empty"/],
    [inspectExpression('a }} {{ b'), /one expression/],
  ])('names what can never run (%#)', ({ error }, message) => expect(error).toMatch(message));
});
