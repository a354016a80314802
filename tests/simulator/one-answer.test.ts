import { describe, expect, test } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { openValues } from '../../engine/sealed.js';
import { simulationVault } from '../../simulator/vault.js';
import { WIRE_NAMES } from '../support/wires.js';
import { CLINIC, callClinic, clinicOf } from './clinic.js';

describe.each(WIRE_NAMES)('on %s', (wire) => {
  test.each([
    // A word and its key.
    ['say:seven; press@0.05s:7', 'menu more'],
    ['say:seven; press@0.6s:7', 'menu more'],
    ['say:more; press@1s:7', 'menu more'],
    ['press:7; say@0.1s:seven', 'menu more'],
    ['press:7; say@0.9s:more please', 'menu more'],
    ['say:let me see; press@0.05s:2', 'menu message'],
    ['press:2; say@0.2s:two', 'menu message'],
    ['say:operator; press@0.05s:0; hangup@3s', 'menu desk'],
    // Dialling ahead.
    ['press:77', 'menu more directions'],
    ['press:7; say@0.1s:directions', 'menu more directions'],
    ['say:seven; press@0.6s:1', 'menu more bye'],
    ['say:seven; press@2s:7', 'menu more directions'],
    ['press:7; say@2s:seven', 'menu more directions'],
    ['press:7; say:seven', 'menu more directions'],
    ['press:7#', 'menu more finished'],
    ['press:51234567', 'menu code more directions'],
    // The pound that ends an entry.
    ['press:5; press:123456#', 'menu code more'],
    ['press:5; press:123456; press@2s:#', 'menu code more'],
    ['press:5; press:123456; press@3.5s:#', 'menu code more'],
    ['press:5; say:one two three four five six; press@0.05s:#', 'menu code more'],
    ['press:5; say:one two three four five six; press@1.5s:#', 'menu code more'],
    ['press:2; say:call me back; press@0.3s:#', 'menu message bye'],
    ['press:5; press:123456##', 'menu code more finished'],
    ['press:5; press:123456; press:#', 'menu code more finished'],
  ])('%s leads through %s, with no apology', async (steps, route) => {
    const call = await callClinic(steps, { wire });
    expect([call.route, call.eventsOf('reprompt')]).toEqual([route, []]);
  });
});

describe.each([
  ['of a fixed length', 'length: 6', ''],
  ['of any length', 'min_length: 1', '#'],
  ['that is sensitive', 'length: 6, sensitive: true', ''],
])('a keyed entry %s', (_, keys, end) => {
  const plan = clinicOf(CLINIC.replace('length: 6', keys));

  test.each([
    'press:12; say@0.1s:hmm; press@2.5s:3456',
    'press:12; say@1s:ahem; press@0.2s:3456',
    'press:12; say@0.1s:one second; press@4s:3456',
    'press:12; say@0.1s:one two; press@2s:3456',
  ])('survives %s', async (steps) => {
    const call = await callClinic(`press:5; ${steps}${end}`, { plan });
    expect([call.route, call.eventsOf('reprompt')]).toEqual(['menu code more', []]);
    expect(openValues(simulationVault, call.state.slots).code).toBe('123456');
  });
});

describe('an entry that is spoken, and then keyed before the words are recognised', () => {
  test.each([
    ['digits, min_length: 1', 'say:one two three; press@0.05s:456#', '123456'],
    ['digits, min_length: 1', 'say:one two three; press@0.05s:4; press@2s:56#', '123456'],
    ['digits, length: 6', 'say:one two three; press@0.05s:456', '123456'],
    ['digits, length: 6, sensitive: true', 'say:one two three; press@0.05s:456', '123456'],
    ['digits, min_length: 1', 'say:one two three; press@0.05s:123#', '123'],
    ['code, pattern: AA9999', 'say:kilo tango; press@0.05s:3456', 'KT3456'],
  ])('in %s, %s is %s', async (type, steps, code) => {
    const call = await callClinic(`press:5; ${steps}`, { plan: clinicOf(CLINIC.replace('digits, length: 6', type)) });
    expect([call.route, call.eventsOf('reprompt')]).toEqual(['menu code more', []]);
    expect(openValues(simulationVault, call.state.slots).code).toBe(code);
  });

  test.each(['1234#', '1; press@2s:234#'])('is read back if the keys %s may repeat the words', async (keys) => {
    const plan = clinicOf(CLINIC.replace('length: 6', 'min_length: 1'));
    const { said } = await callClinic(`press:5; say:one two; press@0.05s:${keys}`, { plan });
    expect(said).toMatch(/I heard 1 2,? 3,? 4\./);
  });
});

test('keys in a guided state survive a filler', async () => {
  const plan = clinicOf(CLINIC.replace('reason: { type: text }', 'reason: { type: digits, length: 4 }'));
  const { slots } = await callClinic('press:9; press:12; say@0.1s:hmm; press@2s:34', { plan });
  expect(slots.reason).toBe('1234');
});

test('a noisy line cannot hold an entry open for ever', async () => {
  const { outcome, state } = await callClinic(`press:5; press:12; ${'say@2s:hmm; '.repeat(60)} hangup`);
  expect([outcome, state.now - state.startedAt < 60_000]).toEqual(['gave_up', true]);
});

test('a yes with another value is a correction', async () => {
  const { spoken } = await callClinic('press:6; say:fifty; say:right, fifteen');
  expect(spoken.slice(-2)).toEqual(['I heard 15.', PHRASES.isThatRight]);
});

test('a time picks the item at that time, not the key', async () => {
  expect((await callClinic('press:3; say:at two')).slots.visit.day).toBe('Thursday');
});

describe('a value that is given twice', () => {
  const asking = (type: string) => clinicOf(CLINIC.replace('digits, length: 6', type));
  const OPEN = 'digits, min_length: 1';

  test.each([
    // Said, then keyed. At the next menu, 1, 7 and the pound key would each end the call.
    ['money', 'say:seventeen; press@0.3s:17#', 17],
    ['money', 'say:seventeen; press@1.6s:17#', 17],
    ['money', 'say:seventeen dollars; press@3s:1; press@2.5s:7; press@2s:#', 17],
    ['money', 'say:seventeen dollars fifty; press@1.6s:17*50#', 17.5],
    ['money', 'say:seventeen; press@1.6s:11#', 17],
    ['number', 'say:seven; press@1.8s:7#', 7],
    ['date, range: past', 'say:July first nineteen seventy; press@2s:07011970', '1970-07-01'],
    ['phone', 'say:seven seven three five five five oh one one seven; press@2s:7735550117#', '+17735550117'],
    ['digits, length: 4, sensitive: true', 'say:seven one one seven; press@1.5s:7117', '7117'],
    [OPEN, 'say:seven one one seven; press@2.4s:7117#', '7117'],
    [OPEN, 'say:seven one one seven; press@2.4s:7; press@2s:1; press@2s:1; press@2s:7; silence', '7117'],
    [`${OPEN}, sensitive: true`, 'say:seven one one seven; press@2.4s:7117#', '7117'],
    // Keyed, then said.
    ['money', 'press:70; say@0.2s:seventy dollars; silence', 70],
    ['money', 'press:70; say@2s:seventy dollars; silence', 70],
    ['money', 'press:7*50; say@0.2s:seven dollars fifty; silence', 7.5],
    ['digits, length: 3', 'press:217; say@0.1s:two one; say@1s:seven', '217'],
    ['digits, length: 6', 'press:711; say@0.1s:seven one one; press@2s:456', '711456'],
    // No repeat after all.
    ['digits, length: 6', 'say:seven one one; press@2.4s:745', '711745'],
    [OPEN, 'say:seven one; press@2.4s:7#', '717'],
    [OPEN, 'say:seven one; press@2.4s:7; silence; silence', '717'],
  ])('in %s, %s is %s and answers nothing else', async (type, steps, code) => {
    const call = await callClinic(`press:5; ${steps}`, { plan: asking(type) });
    expect([call.route, call.eventsOf('reprompt')]).toEqual(['menu code more', []]);
    expect(openValues(simulationVault, call.state.slots).code).toBe(code);
  });

  test('is not joined to the next entry', async () => {
    const plan = clinicOf(CLINIC.replace('number, max: 5000, confirm: true', 'money'));
    const card = '4000123412341234';
    for (const steps of [
      `say:forty; press@1.6s:40#${card}`,
      `say:forty one; press@1.6s:${card}`,
      `press:40#; say@0.2s:forty dollars; press:${card}`,
    ]) {
      const { state } = await callClinic(`press:6; ${steps}`, { plan });
      expect(openValues(simulationVault, state.slots).card, steps).toBe(card);
    }
  });

  test('is read back when the keys go on past the words', async () => {
    const { said } = await callClinic('press:5; say:one two; press@2.4s:1234#', { plan: asking(OPEN) });
    expect(said).toMatch(/I heard 1 2,? 3,? 4\./);
  });

  test('leaves the next question to be answered by the same key', async () => {
    const { route } = await callClinic('press:5; say:seventy; press:7', { plan: asking('money') });
    expect(route).toBe('menu code more directions');
  });
});
