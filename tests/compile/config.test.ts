import { expect, test } from 'vitest';
import { compileText } from '../support/plans.js';
import { flowOf } from '../support/problems.js';

const config = { business: 'Example Clinic', desk: { phone: '' }, blank: null, doctors: ['A'] };
const messagesOf = (states) => compileText(flowOf(states), {}, { config }).problems.map(({ message }) => message);
const saying = (prompt) => messagesOf(`  a: { say: ${JSON.stringify(prompt)}, next: done }`);

test.each([
  ['Welcome to {{ config.busines }}.', 'config.busines, which riff.yaml does not set. Did you mean "business"?'],
  ['{{ config.desk.hours | upper }} {{ config.desk.hours }}', 'config.desk.hours,'],
  ['{{ config.blank }}', 'config.blank,'],
  ["{{ 'At ' ~ config['town'] }}", 'config.town,'],
  ['{% if config.desk %}{{ config.desk.name }}{% endif %}', 'config.desk.name,'],
  ['{% for name in config.nurses %}{{ name }}{% endfor %}', 'config.nurses,'],
  ['{{ config.business or config.town }}', 'config.town,'],
])('%s reads a key that the project lacks', (prompt, says) => {
  expect(saying(prompt)).toEqual([expect.stringContaining(says)]);
});

test.each([
  '{{ config.business }} {{ config.desk.phone }} {{ config.doctors[0] }} {{ config.business.upper() }}',
  "{{ config.town | default('here') }} {{ config.a.b or 'there' }} {{ config.get('c', 'x') }}",
  '{% if config.offer %}{{ config.offer.text }}{% endif %} Hello.',
  "{{ config.town if config.town is defined else 'here' }}",
])('%s is whole without it', (prompt) => expect(saying(prompt)).toEqual([]));

test('a prompt behind a condition on its key may lack it', () => {
  const states = `
  a: { next: [{ if: config.offer, to: b }, { to: done }] }
  b: { say: "{{ config.offer }}", next: done }`;
  expect(messagesOf(states)).toEqual([]);
});

test('a transfer to a number that the project lacks gets a warning', () => {
  const states = '  a: { do: transfer, with: { to: "{{ config.nurse }}" }, on_failure: done }';
  expect(compileText(flowOf(states), {}, { config }).problems).toMatchObject([
    { severity: 'warning', rule: 'missing-config', message: expect.stringContaining('config.nurse') },
  ]);
});
