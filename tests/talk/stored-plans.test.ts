import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from '../../engine/compile/compile.js';
import { upgradePlan } from '../../engine/plan/upgrade.js';
import { fold } from '../../engine/protocol/fold.js';
import { asLiteral } from '../../engine/templates/literal.js';
import { renderValue } from '../../engine/templates/render.js';

const stored = (name) => readFileSync(new URL(`stored/${name}`, import.meta.url), 'utf8');
// A simulated call on playbook.yaml, and its trace, as release 533e051 wrote them.
const { record, events } = JSON.parse(stored('533e051.json'));
const old = record.start.plan;

test('a Playbook that 533e051 stored becomes the plan that its file gives today', () => {
  const models = { director: 'director-model', talker: 'talker-model' };
  const { plan } = compile({ file: 'playbook.yaml', read: stored, models });
  expect(old.format).toBe(1);
  expect(upgradePlan(old)).toEqual({ ...plan, version: old.version });
  expect(upgradePlan(plan)).toBe(plan);
});

test('so does one that a flow embeds', () => {
  const { playbook: _, ...root } = old;
  expect(upgradePlan({ ...root, flows: { './call.yaml': old } }).flows['./call.yaml']).toEqual(upgradePlan(old));
});

test('its call gives the trace that it gave then', () => {
  const folded = fold(record);
  expect(folded.events).toMatchObject(events);
  expect(folded.state).toMatchObject({ outcome: 'booked', slots: { day: '2027-06-05', note: '{{ not a template }}' } });
});

test("a rule's plain value survives being made a template", () => {
  const piece = fc.constantFrom(...'{{ }} {% %} {# #} { } - " \' \\ n raw ~ é'.split(' '), ' ', '\n', '\r', '\t');
  const texts = fc.array(piece).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, (text) => renderValue(asLiteral(text), {}) === text),
    { seed: 1, numRuns: 2000 },
  );
});
