import { expect, test } from 'vitest';
import { compile } from '../../engine/compile/compile.js';

const HEAD = 'riff: 1\nname: f\nstart: a\n';
const CALLED = `${HEAD}slots: { day: { type: date } }\nstates: { a: { say: "{{ slots.day }}", next: e }, e: { end: completed } }`;
const callback = (day) => `do: callback, with: { to: "+13125550100", flow: ./b.yaml, inputs: { day: ${day} } }`;

test.each([
  ['do: wait, with: { for: 400d }', ['after its deadline']],
  ['do: wait, with: { for: 2h }, deadline: 1h', ['after its deadline']],
  ['do: wait, with: { for: 2h }', []],
  [callback('banana'), ['must be a date']],
  [callback('2027-03-02'), []],
  ['do: sms, with: { to: 13125550100, text: Hi }', ['Put it in quotes']],
])('%s has the errors %j', (work, wanted) => {
  const flow = `${HEAD}states: { a: { ${work}, defer: true, next: e }, e: { end: completed } }`;
  const { problems } = compile({ file: 'a.yaml', read: (path) => (path === 'a.yaml' ? flow : CALLED) });
  const errors = problems.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  expect(errors).toEqual(wanted.map((text) => expect.stringContaining(text)));
});
