import { expect, test } from 'vitest';
import { parsePython } from '../../engine/python/parse.js';
import { converse, playbookOf } from '../support/conversations.js';

test("another entity's slot is never written over the caller's of the same name", async () => {
  const book = playbookOf(
    `
  - { id: caller, slots: { name: {} }, advance_when: [{ judge: expr, when: slots.name, to: main.child }] }
  - { id: child, entity: child, slots: { name: {} }, advance_when: [{ when: named, to: main.done, requires: [name] }] }
`,
    'multi_entity: true',
  );
  const verdicts = [{ slots: { name: 'Dana' } }, { slots: { name: 'Mo' }, advance: 'main.done' }];
  const { slots, outcome, directed } = await converse(book, ['say:Dana', 'say:Mo'], { verdicts });
  expect({ slots, outcome }).toEqual({ slots: { name: 'Dana', 'child:name': 'Mo' }, outcome: 'done' });
  expect(Object.keys(directed[1].schema.properties.slots.properties)).toEqual(['child:name']);
});

test('a resolved id keeps its type, so that a template finds its item', async () => {
  const book = playbookOf(
    `
  - id: pick
    on_enter: [rooms]
    slots: { room: { resolve_from: { result: rooms } } }
    advance_when: [{ judge: expr, when: "slots.room in pluck(results.rooms.data.items, 'id')", to: main.done }]
`,
    'tools: [{ id: rooms, type: python, store_response_as: rooms }]',
  );
  const files = { 'tools.ts': "export const rooms = async () => ({ items: [{ id: 8, name: 'Attic' }] });" };
  const { slots, outcome } = await converse(book, ['say:the attic'], { files, verdicts: [{ slots: { room: '8' } }] });
  expect({ slots, outcome }).toEqual({ slots: { room: 8 }, outcome: 'done' });
});

test('a condition reads a number with an exponent', () => {
  expect(parsePython('1.5e2 == 150').run({})).toBe(true);
});
