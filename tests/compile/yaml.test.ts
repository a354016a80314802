import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileText, planFrom } from '../support/plans.js';
import { expectProblem, flowOf, problemsOf } from '../support/problems.js';

const option = (key) => `  a:\n    choose: Pick.\n    options:\n      x:\n        key: ${key}\n        to: done`;
const say = (text) => `  a:\n    say: ${text}\n    next: done`;
const reprompts = (list) => `  a: { choose: Pick., options: { x: { to: done } }, reprompts: ${list} }`;

describe("YAML's traps", () => {
  test('numbers that are really text keep their form', () => {
    const set = '{ to: +13125550100, zip: 02139, id: 12345678901234567890, code: 1e5, country: NO, n: -1.5, on: true }';
    expect(planFrom(flowOf(`  a: { next: [{ to: done, set: ${set} }] }`)).states.a.next[0].set).toEqual({
      to: '+13125550100',
      zip: '02139',
      id: '12345678901234567890',
      code: '1e5',
      country: 'NO',
      n: -1.5,
      on: true,
    });
  });

  test.each([
    ['key: #', option('#'), 9],
    ['key: *', option('*'), 9],
    ['{ key: # }', '  a: { choose: Pick., options: { x: { key: #, to: done } } }', 5],
    ['{ key: * }', '  a: { choose: Pick., options: { x: { key: *, to: done } } }', 5],
    ['a # in a prompt', say('Press # when done.'), 6],
    [
      'a # in a value',
      '  a:\n    do: sms\n    with:\n      to: "+12025550100"\n      text: Order #12 is ready\n    next: done',
      9,
    ],
    ['a bare template', say('{{ call.from }}'), 6],
    ['a bare template and words', say('{{ call.from }} is your number.'), 6],
    ['a bare template in braces', '  a: { say: Hello {{ call.from }}, next: done }', 5],
    ['a colon', say('Note: we are closed.'), 6],
    ['a leading !', say('!Hola amigo'), 6],
    ['a comma in braces', '  a: { say: Thanks, goodbye., next: done }', 5],
    ['a comma in brackets', reprompts('[Sorry, say that again.]'), 5],
    ['a comma before a capital', reprompts('[Sorry, I missed that.]'), 5],
  ])('%s is told to use quotes', (_title, states, line) => {
    expectProblem(flowOf(states), { rule: 'yaml-trap', line, says: 'in quotes' });
  });

  test('a # after a whole sentence may be a comment, so it is a warning', () => {
    expectProblem(flowOf(say('Enter it. # ends it.')), { severity: 'warning', rule: 'yaml-trap', says: 'in quotes' });
  });

  test.each([say('Hello.  # the greeting'), say('"Press # now." # quoted'), reprompts('[Say again., Last try.]')])(
    'what is plainly meant passes: %s',
    (states) => expect(problemsOf(flowOf(states))).toEqual([]),
  );
});

describe('a file as editors save it', () => {
  const clean = flowOf(say('|\n      Hello,\n      there.'));
  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['trailing spaces', clean.replace('next: done', 'next: done  ')],
    ['a closing marker', `${clean}---\n`],
  ])('%s', (_title, text) => expect(planFrom(text).states).toEqual(planFrom(clean).states));

  test.each([
    ['', 'empty'],
    ['just words', 'should be a map'],
    [clean.replace('    next', '\tnext'), 'Indent with spaces'],
    [`\`\`\`yaml\n${clean}\`\`\`\n`, 'Markdown fence'],
    [clean.replace('name: ', 'name:\u00a0'), 'no-break space'],
    [`${clean}---\nriff: 1`, 'second document'],
  ])('%j is refused with its cause', (text, says) => {
    expect(problemsOf(text)[0]).toMatchObject({ severity: 'error', message: expect.stringContaining(says) });
  });
});

describe('limits', () => {
  const laughs = Array.from({ length: 12 }, (_, n) => `x${n + 1}: &x${n + 1} [${`*x${n}, `.repeat(9)}]`).join('\n');
  const towers = Array.from({ length: 9 }, (_, n) => `x${n + 1}: &x${n + 1} [[[[[[[[*x${n}]]]]]]]]`).join('\n');
  const twice = (next) =>
    flowOf(
      `  a: { flow: ./${next}.yaml, exits: { completed: b } }\n  b: { flow: ./${next}.yaml, exits: { completed: done } }`,
    );
  const doubling = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.yaml`, twice(n + 1)]));
  const wordy = Array.from({ length: 20 }, (_, n) => `  s${n}: { say: *long, next: done }`).join('\n');

  test.each([
    ['file size', `# ${'x'.repeat(2 ** 20)}`, 'KiB'],
    ['aliases', `x0: &x0 [a]\n${laughs}`, 'Aliases'],
    ['nesting', `x: ${'['.repeat(500_000)}`, 'nested'],
    ['nesting through aliases', `x0: &x0 [a]\n${towers}`, 'nested'],
    ['states, counting subflows', twice(0), 'states', { ...doubling, '30.yaml': flowOf('  a: { next: done }') }],
    ['plan size', flowOf(`  a: { say: &long "${'word '.repeat(18_000)}", next: done }\n${wordy}`), 'a call can carry'],
    ['problems', Array.from({ length: 5000 }, (_, n) => `key${n}: 1`).join('\n'), 'stopped after'],
  ])('%s', (_title, text, says, files) => {
    const { plan, problems } = compileText(text, files);
    expect(plan).toBeUndefined();
    expect(problems).toContainEqual(expect.objectContaining({ rule: 'limit', message: expect.stringContaining(says) }));
  });

  test('a chain of 3,000 states overflows no stack', () => {
    const chain = Array.from({ length: 3000 }, (_, n) => `  s${n}: { next: ${n === 2999 ? 'done' : `s${n + 1}`} }`);
    expect(problemsOf(flowOf(`  a: { next: s0 }\n${chain.join('\n')}`))).toEqual([]);
  });
});

test('a damaged flow gives problems or a sound plan, and never throws', () => {
  const whole = flowOf(
    `
  a:
    choose: "Hi {{ content.news }}"
    from: results.c.items
    into: item
    next: b
    options:
      x: { key: 7, aliases: [y], to: b, set: { n: 1 }, clear: [n] }
  b:
    collect:
      d: { type: enum, values: { up: { key: 1 } }, ask: D?, valid: { if: value, otherwise: No. } }
    next: [{ if: slots.n, to: c }, { to: e }]
  c: { do: t, with: { k: [1, { j: "{{ slots.d }}" }] }, next: done, on_failure: a }
  e: { flow: ./sub.yaml, exits: { completed: done } }`,
    `tools: { t: { http: { url: "{{ env.U }}/x" } } }
content: { news: { tool: t, text: "{{ result }}" } }
interrupts: { bye: { key: 9, to: done } }
after_call: [{ flow: ./sub.yaml }]`,
  );
  const files = { 'sub.yaml': flowOf('  a: { next: done }') };
  const pieces = whole.split(/([\w./]+|"[^"]*")/);
  const junk = fc.constantFrom(
    ...'[] {} ~ # * &a *a ! " {{ }} : , - 0 true __proto__ constructor << a done'.split(' '),
    '',
    '\n',
  );
  const edits = fc.array(fc.tuple(fc.nat(pieces.length - 1), fc.oneof(junk, fc.constantFrom(...pieces))), {
    maxLength: 3,
  });
  expect(planFrom(whole, files).name).toBe('test');
  const compiled = new Set();
  const property = fc.property(edits, (changes) => {
    const text = changes.reduce((parts, [at, piece]) => parts.with(at, piece), pieces).join('');
    const { plan, problems } = compileText(text, files);
    expect(plan === undefined).toBe(problems.some(({ severity }) => severity === 'error'));
    compiled.add(plan !== undefined);
    for (const { line } of problems) expect(line >= 1 && line <= text.split('\n').length).toBe(true);
    for (const [, to] of JSON.stringify(plan?.states ?? {}).matchAll(/"to":"([^"]*)"/g)) {
      expect(Object.keys(plan.states)).toContain(to);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
  expect(compiled).toEqual(new Set([true, false]));
  expect(Object.keys(Object.prototype)).toEqual([]);
});
