import { expect, test } from 'vitest';
import { CARRIERS } from '../../cli/carriers.js';
import { requireFlow } from '../../preflow/flow-files.js';
import { walkEveryOption } from '../../simulator/walk/every-option.js';
import { MODELS, playbookOf } from '../support/conversations.js';
import { scratchFolder } from '../support/folders.js';

async function walk(flow) {
  const { plan } = await requireFlow(scratchFolder({ 'flow.yaml': flow }), { models: MODELS });
  return walkEveryOption({ plan, carriers: CARRIERS, now: Date.UTC(2026, 5, 1, 15) });
}

test('a Playbook is walked by its conditions, exits and interrupts, with no model', async () => {
  const { options, unreached } = await walk(
    playbookOf(
      `
  - id: take
    slots: { loaf: { type: enum, values: [rye, spelt], gate: hard } }
    advance_when:
      - { judge: expr, when: "slots.loaf == 'spelt'", to: main.price }
      - { when: ready, to: main.done, requires: [loaf] }
      - { judge: expr, when: "False", to: main.never }
  - { id: price, terminal: true, say_verbatim: "That is {{ slots.loaf - 1 }} pounds." }
  - { id: never, terminal: true, say_verbatim: Never. }
`,
      'interrupts: [{ id: stop, when: they want to stop, to: main.done }]',
    ),
  );
  expect(options.map(({ option, path, problems }) => [option, path, problems.length])).toEqual([
    ['loaf=rye', [], 0],
    ['loaf=spelt', ['main.price'], 1],
    ['main.done', ['main.done'], 0],
    ['stop', ['main.done'], 0],
  ]);
  expect(unreached).toEqual(['main.never']);
});

test('an interrupt that repeats the prompt is not taken for stale audio', async () => {
  const { options } = await walk(`
riff: 1
name: repeats
start: menu
interrupts: { again: { key: 2, repeat: true } }
states:
  menu:
    choose: "{{ 'Main menu.' if visits.menu == 1 else 'Anything else?' }}"
    options: { stay: { key: 1, to: menu }, leave: { key: 9, to: bye } }
  bye: { end: done, say: Bye. }
`);
  expect(options.flatMap(({ problems }) => problems)).toEqual([]);
});
