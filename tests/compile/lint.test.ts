import { expect, test } from 'vitest';
import { expectProblem, flowOf, problemsOf } from '../support/problems.js';

const TOOL = 'tools: { look: { module: ./tools.ts } }';
const PIN = 'slots: { pin: { sensitive: true }, again: { sensitive: true } }';
const menu = (options) => `  a: { choose: Pick., options: { ${options} } }`;
const branch = (condition) => `  a: { next: [{ if: "${condition}", to: done }, { to: done }] }`;
const field = (keys) => `  a: { collect: { x: { ask: X?, ${keys} } }, next: done }`;

test.each([
  ['unknown-key', 'Did you mean "next"?', '  a: { say: Hi., nxt: done }'],
  ['unknown-key', 'Did you mean "choose"?', '  a: { chose: Hi., options: { x: { to: done } } }'],
  ['unknown-key', 'belongs to "type: digits"', field('type: number, length: 3')],
  ['unknown-key', 'belongs to "type: money"', field('type: number, currency: USD')],
  ['unknown-key', 'belongs to "type: code"', field('type: digits, pattern: 999')],
  ['invalid-value', 'is not a currency', field('type: money, currency: dollars')],
  ['invalid-value', '"min" is above "max"', field('type: money, min: 5, max: 1')],
  ['invalid-value', 'A (a letter), 9 (a digit) and X (either)', field('type: code, pattern: AB-123')],
  ['invalid-value', 'already fixes the length', field('type: code, pattern: AA99, max_length: 4')],
  ['unknown-key', 'goes with "from"', '  a: { choose: Hi., options: { x: { to: done } }, next: done }'],
  ['missing-key', 'end: completed', '  a: { say: Hi. }'],
  ['missing-key', '"timezone"', '  a: { next: done }', 'hours: { mon: ["08:00-17:00"] }'],
  ['missing-key', '"values"', field('type: enum')],
  ['missing-key', '"repeat: true"', '  a: { next: done }', 'interrupts: { help: { key: 0 } }'],
  ['duplicate-key', 'line 5', '  a: { next: done }\n  a: { next: done }'],
  ['unknown-target', 'Did you mean "done"?', '  a: { next: dnoe }'],
  ['unknown-target', '"constructor"', '  a: { next: constructor }'],
  ['unknown-tool', 'Did you mean "look"?', '  a: { do: lok, next: done }', TOOL],
  ['unknown-tool', '"toString"', '  a: { do: toString, next: done }'],
  ['invalid-name', 'reserved', '  a: { next: __proto__ }\n  __proto__: { next: done }'],
  ['invalid-name', 'reserved', '  a: { collect: { constructor: { ask: Who? } }, next: done }'],
  ['invalid-value', '500ms, 6s', '  a: { do: look, deadline: 5, next: done }', TOOL],
  ['invalid-value', 'true or false', '  a: { say: Hi., barge_in: no, next: done }'],
  ['invalid-value', 'true or false', field('confirm: yes')],
  ['invalid-value', 'Did you mean "digits"?', field('type: digit')],
  ['invalid-value', '0 to 9', menu('x: { key: 12, to: done }')],
  ['invalid-value', '"America/Chicago"', '  a: { next: done }', 'timezone: Chicago'],
  ['invalid-value', '17:00', '  a: { next: done }', 'timezone: UTC\nhours: { mon: ["9:00-5:00"] }'],
  ['invalid-value', 'YYYY-MM-DD', '  a: { next: done }', 'timezone: UTC\nhours: { holidays: [2026-02-30] }'],
  ['no-default-route', 'to: STATE', '  a: { next: [{ if: call.from, to: done }] }'],
  ['dead-route', 'never tried', '  a: { next: [{ to: done }, { to: done }] }'],
  ['template-syntax', 'not valid Jinja', '  a: { say: "Hi {{ call.from", next: done }'],
  ['template-syntax', 'and, or, not', branch('call.from && call.to')],
  ['undeclared-name', 'no slot "zip"', '  a: { say: "{{ slots.zip }}", next: done }'],
  ['undeclared-name', 'no slot "constructor"', branch('slots.constructor')],
  ['undeclared-name', 'Write slots.pin', branch('pin'), PIN],
  ['undeclared-name', '"none"', branch('call.from == null')],
  ['undeclared-name', 'Did you mean "from"?', branch('call.form')],
  ['undeclared-name', 'not the tool', '  a: { do: look, next: [{ if: results.look, to: done }, { to: done }] }', TOOL],
  ['undeclared-name', 'An address has no "zip"', branch('slots.home.zip'), 'slots: { home: { type: address } }'],
  ['undeclared-name', 'to clear', '  a: { next: [{ to: done, clear: [zip] }] }'],
  ['undeclared-name', 'no interrupt', '  a: { next: done, interrupts: [help] }'],
  ['undeclared-name', 'no group', '  a: { next: done, group: cheap }'],
  ['undeclared-name', '"outcome"', branch('outcome')],
  ['env-outside-tool', 'secrets', '  a: { do: look, with: { key: "{{ env.KEY }}" }, next: done }', TOOL],
  ['tool-host', 'host', '  a: { do: t, next: done }', 'tools: { t: { http: { url: "https://{{ args.site }}/x" } } }'],
  ['tool-input', 'needs "text"', '  a: { do: sms, with: { to: "+12025550100" }, next: done }'],
  ['tool-input', 'Did you mean "ring_for"?', '  a: { do: transfer, with: { to: "+12025550100", ringfor: 5s } }'],
  ['tool-input', 'duration', '  a: { do: wait, with: { for: soon }, next: done }'],
  ['needs-no-caller', 'defer: true', '  a: { say: Hi., next: b }\n  b: { do: wait, with: { for: 1h }, next: done }'],
  ['needs-caller', 'callback', '  a: { next: done }', 'after_call: [{ do: transfer, with: { to: "+12025550100" } }]'],
  ['sensitive-read', 'sealed', branch("slots.pin == '1234'"), PIN],
  ['sensitive-read', 'sealed', branch('slots.pin | length > 3'), PIN],
  ['sensitive-read', 'sealed', '  a: { say: "It ends in {{ slots.pin[-2:] }}.", next: done }', PIN],
  ['key-clash', '"x" and "y"', menu('x: { key: 1, to: done }, y: { key: "1", to: done }')],
  ['alias-clash', '"news" and "sport"', menu('news: { to: done }, sport: { aliases: [News!], to: done }')],
  ['endless-loop', 'a, b', '  a: { say: Hi., next: b }\n  b: { next: a }'],
  ['endless-loop', 'never waits', '  a: { say: Hi., next: [{ if: call.from, to: a }, { to: done }] }'],
  ['endless-loop', 'never waits', '  a: { do: look, next: a, on_failure: done }', TOOL],
])('error %s: %s', (rule, says, states, top) => {
  expectProblem(flowOf(states, top), { rule, says });
});

test.each([
  ['slot-type', 'always read back', field('type: address, confirm: false')],
  ['unreachable-state', '"b"', '  a: { next: done }\n  b: { next: done }'],
  ['no-end', '"b"', `${menu('x: { to: b }, y: { to: done }')}\n  b: { choose: Again?, options: { again: { to: b } } }`],
  ['endless-loop', 'visits.a', '  a: { do: look, next: done, on_failure: a }', TOOL],
  ['sound-alike', '"whether"', menu('weather: { to: done }, whether: { to: done }')],
  [
    'stale-slots',
    'fresh: true',
    `${menu('report: { to: b }, bye: { to: done }')}\n  b: { collect: { x: { ask: X? } }, next: a }`,
  ],
  ['template-syntax', '{{ call.from }}', '  a: { say: "Hi { call.from }.", next: done }'],
  ['no-hours', '"hours"', branch('call.open')],
])('warning %s: %s', (rule, says, states, top) => {
  expectProblem(flowOf(states, top), { severity: 'warning', rule, says });
});

test.each([
  [
    'a loop that counts its visits',
    '  a: { do: look, next: done, on_failure: [{ if: visits.a < 3, to: a }, { to: done }] }',
    TOOL,
  ],
  ['a loop that waits', '  a: { do: wait, with: { for: 1h }, next: a, on_failure: done }'],
  [
    'a loop that clears its slot',
    `${menu('report: { to: b, clear: [x] }, bye: { to: done }')}\n  b: { collect: { x: { ask: X? } }, next: a }`,
  ],
  [
    'one key under two conditions',
    menu('open: { key: 1, if: call.from, to: done }, shut: { key: 1, if: not call.from, to: done }'),
  ],
  ['tests that a sealed value allows', branch('slots.pin is not none and slots.pin == slots.again'), PIN],
  [
    'a sensitive field that checks itself',
    field('type: digits, sensitive: true, valid: { if: "slots.x != \'0000\'", otherwise: No. }'),
  ],
  ['a condition in braces', branch('{{ call.from is none }}')],
  ['an option named like a built-in property', menu('constructor: { to: done }, __proto__: { to: done }')],
  [
    'outcome after the call',
    '  a: { next: done }',
    `${TOOL}\nafter_call: [{ if: "outcome == 'completed'", do: look }]`,
  ],
])('no problem with %s', (_title, states, top) => {
  expect(problemsOf(flowOf(states, top))).toEqual([]);
});

test('problems of every layer are reported together, each on its line', () => {
  const flow = flowOf(`
  a:
    choose: {{ greeting }} there
    attempts: many
    options:
      news: { key: 1, to: nwes, colour: red }
      sport: { key: 1, to: done }
      star: { key: *, to: done }
  news: { say: "{{ slots.topic }}", next: a }
  lost: { next: done }`);
  expect(
    problemsOf(flow)
      .map(({ line, rule }) => `${line} ${rule}`)
      .sort(),
  ).toEqual([
    '10 key-clash',
    '11 yaml-trap',
    '12 undeclared-name',
    '13 unreachable-state',
    '6 undeclared-name',
    '6 yaml-trap',
    '7 invalid-value',
    '9 unknown-key',
    '9 unknown-target',
  ]);
});
