import fc from 'fast-check';
import { expect, it } from 'vitest';
import { gist, hear, listenTo, listenToMenu, listenToSlots } from '../support/hearing.js';
import { leaveOneOut } from '../support/leave-one-out.js';
import { MENUS, OFF_MENU } from '../support/menus.js';

const options = Object.fromEntries(Object.entries(MENUS.airline).map(([name, examples]) => [name, { examples }]));
const airline = listenToMenu(options, 'interrupts: { help: { to: done } }');

it.each([
  ["my suitcase didn't arrive", 'lost_luggage'],
  ['is the flight from boston delayed', 'flight_status'],
  ['help me find a room for tonight', 'hotel'],
  ['help', '!help'],
  ["I don't want a room, my suitcase is missing", 'lost_luggage'],
  ["I don't want to reserve a room", 'clarify: Okay, not that.'],
  ['my visa card was eaten by a cash machine yesterday evening', '?visa'],
  ['how do i knit a scarf', 'no_match'],
])('%s is %s', (text, meant) => expect(gist(hear(airline, text))).toBe(meant));

it('works from a single example', () => {
  const menu = listenToMenu({ bug: { examples: ['something is broken'] }, news: {} });
  expect(
    ['the website is broken', 'something else', 'it is'].map((text) => hear(menu, text).kind === 'option'),
  ).toEqual([true, false, false]);
});

it("follows a state's own thresholds", () => {
  const strict = listenTo(
    `choose: Well?\nthresholds: { accept: 0.99 }\noptions: { hotel: { to: done, examples: ${JSON.stringify(MENUS.airline.hotel)} } }`,
  );
  expect(gist(hear(strict, 'find a room for tonight'))).toBe('?hotel');
});

it.each(Object.keys(MENUS))('seldom routes wrongly on the %s menu, leaving one example out', (name) => {
  const { found, wrong, offTaken } = leaveOneOut(MENUS[name], OFF_MENU);
  expect(found).toBeGreaterThan(0.55);
  expect(wrong).toBeLessThan(0.015);
  expect(offTaken).toBeLessThanOrEqual(0.05);
});

it('gives a well-formed meaning for any words at any kind of question', () => {
  const words =
    'no not sorry oh double 0 7 12 31 1984 0304 3rd may march of the at dot @ , . - / : # pm half past next friday in days ago a hundred and name is m 🚀'.split(
      ' ',
    );
  const shapes = {
    date: /^\d{4}-\d\d-\d\d$/,
    time: /^([01]\d|2[0-3]):[0-5]\d$/,
    phone: /^\+\d+$/,
    number: /^-?[\d.]+(e-\d+)?$/,
    digits: /^\d+$/,
    email: /^\S+@\S+\.\w+$/,
    name: /\p{L}/u,
  };
  const slots = Object.fromEntries(Object.keys(shapes).map((type) => [`a_${type}`, { type }]));
  const listens = Object.keys(slots).map((first) => listenToSlots({ [first]: slots[first], ...slots }));
  const utterances = fc.array(fc.constantFrom(...words), { maxLength: 9 }).map((some) => some.join(' '));
  const filled = new Set();
  fc.assert(
    fc.property(fc.constantFrom(airline, ...listens), utterances, utterances, (listen, one, two) => {
      for (const meaning of [hear(listen, one), hear(listen, one, two), hear(listen, one, 'pause')]) {
        for (const [slot, value] of Object.entries(meaning.values ?? {})) {
          expect(String(value)).toMatch(shapes[slot.slice(2)]);
          filled.add(slot);
        }
        expect(meaning.reason ?? '').not.toMatch(/NaN|undefined/);
      }
    }),
    { seed: 4, numRuns: 400 },
  );
  expect(filled.size).toBeGreaterThanOrEqual(5);
});
