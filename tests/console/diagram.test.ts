import { expect, test } from 'vitest';
import { diagramOf } from '../../console/app/graph/diagram.js';
import { planFrom } from '../support/plans.js';

const plan = planFrom(
  `
riff: 1
name: shop
start: check
interrupts: { goodbye: { key: 9, to: bye } }
states:
  check: { flow: ./verify.yaml, exits: { ok: menu } }
  menu:
    choose: "{% if visits.menu == 1 %}Pick one.{% endif %}"
    options:
      red: { key: 1, to: branch, set: { colour: red } }
      green: { key: 2, to: branch, set: { colour: green } }
      blue: { key: 3, to: branch, set: { colour: blue } }
      black: { key: 5, to: branch, set: { colour: black } }
  branch: { next: tell }
  tell: { say: "It is {{ slots.colour }}.", next: menu }
  bye: { end: completed }
`,
  {
    'verify.yaml': `
riff: 1
name: verify
start: code
states:
  code: { collect: { code: { type: digits, length: 4, ask: Code? } }, next: thanks }
  thanks: { say: Thanks., next: ok }
  ok: { end: ok }
`,
  },
);

const edgesOf = ({ edges }) => edges.map(({ from, to, label }) => `${from} > ${to} ${label}`.trim()).sort();

test('silent branches vanish, a subflow is one node, and keys to one place share an edge', () => {
  const diagram = diagramOf(plan, new Set());
  expect(diagram.nodes.map(({ id, kind }) => `${id} ${kind}`)).toEqual([
    'check subflow',
    'menu choose',
    'tell say',
    'bye end',
  ]);
  expect(edgesOf(diagram)).toEqual(['check > menu', 'menu > bye 9 anywhere', 'menu > tell 1–3, 5', 'tell > menu']);
  expect(['check', 'check.code', 'branch'].map(diagram.nodeOf)).toEqual(['check', 'check', undefined]);
});

test('an unfolded subflow shows its own states', () => {
  expect(edgesOf(diagramOf(plan, new Set(['check']))).slice(0, 2)).toEqual([
    'check.code > check.thanks',
    'check.thanks > menu',
  ]);
});

test("a node shows a template's words, not its syntax", () => {
  const details = diagramOf(plan, new Set()).nodes.map(({ detail }) => detail);
  expect(details.slice(1, 3)).toEqual(['Pick one.', 'It is ‹slots.colour›.']);
});
