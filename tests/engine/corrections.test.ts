import { describe, expect, test } from 'vitest';
import { knownSpeech } from '../../engine/analysis/known-speech.js';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { flowOf, ScriptedCall } from '../support/scripted-call.js';

const form = (fields: Record<string, string>, rest = '') => `
start: form
states:
  form:
    collect: { ${Object.entries(fields).map(([slot, field]) => `${slot}: { ask: "Well?", ${field} }`)} }
    ${rest}
    next: done
  done: { end: completed }
`;
const FIELDS = { day: 'type: date, range: future', time: 'type: time', name: 'type: name' };
const BOOKED = { day: '2027-03-05', time: '09:00', name: 'Dana Marr' };

describe('at a review', () => {
  const plan = flowOf(form(FIELDS, 'review: true'));
  const reviewing = (flow = plan) => new ScriptedCall(flow).say('Friday at 9 am for Dana Marr');

  test.each([
    ['no, the time needs to be 11', { time: '11:00' }],
    ["yes, but let's do Saturday", { day: '2027-03-06' }],
    ['Friday is right, but at 10 am', { time: '10:00' }],
    ['no, Saturday at 2 pm', { day: '2027-03-06', time: '14:00' }],
    ['could we make it an hour later', { time: '10:00' }],
    ['no, the last name is Okafor', { name: 'Dana Okafor' }],
    ["no it's Omar Haddad", { name: 'Omar Haddad' }],
  ])('%s is heard again before it counts', (words, change) => {
    const call = reviewing().say(words);
    expect(call.saying).toContain(PHRASES.review);
    expect(call.say('yes').summary).toMatchObject({ outcome: 'completed', slots: { ...BOOKED, ...change } });
  });

  test.each(['no, not Saturday', 'anything but Saturday', 'no, I work Saturday', 'no, the second one', 'hmm, Botox'])(
    '%s gives no new value',
    (words) => expect(reviewing().say(words).state).toMatchObject({ outcome: null, slots: BOOKED }),
  );

  test('a remark on a slot asks for it again', () => {
    expect(reviewing().say('the name is misspelled').state.slots).toEqual({ ...BOOKED, name: null });
  });

  test('"which one?" takes a number as its key, and a value as the change', () => {
    expect(reviewing().say('no').say('two').state.slots).toEqual({ ...BOOKED, time: null });
    expect(reviewing().say('no').say('the time, 4 pm').state.slots).toEqual({ ...BOOKED, time: '16:00' });
  });

  test("in the author's words, the new value is read back by itself", () => {
    const call = reviewing(flowOf(form(FIELDS, 'review: "All set?"'))).say('no, 4 pm');
    expect(call.saying).toBe('I heard 4 PM. Is that right?');
  });

  test('a value that `valid` refuses is asked for again', () => {
    const time = `type: time, valid: { if: "value < '17:00'", otherwise: We close at five. }`;
    const call = reviewing(flowOf(form({ ...FIELDS, time }, 'review: true'))).say('no, 8 pm');
    expect([call.saying, call.state.slots.time]).toEqual(['We close at five. Well?', null]);
  });

  test('a value that fits two slots changes neither, and is no yes', () => {
    const call = new ScriptedCall(form({ out: FIELDS.day, back: FIELDS.day }, 'review: true'));
    expect(call.say('Friday').say('March 20').say('yes but make it Saturday').saying).toContain(PHRASES.whichToChange);
  });

  test('what may be a secret does not go to another slot', () => {
    const fields = { seats: 'type: number', pin: 'type: digits, length: 4, sensitive: true' };
    const call = new ScriptedCall(form(fields, 'review: true')).say('two').press('4417').say('no, 4471');
    expect(call.state.slots.seats).toBe(2);
    expect(call.saying).toContain(PHRASES.whichToChange);
  });

  test('changes come to an end', () => {
    const call = reviewing();
    for (let hour = 1; hour < 10; hour++) call.say(`no, ${hour} pm`);
    expect(call.state.outcome).toBe('gave_up');
  });
});

describe('at a read-back', () => {
  test("another slot's correction leaves this one to be confirmed", () => {
    const call = new ScriptedCall(form(FIELDS)).say('maybe Friday at 9 am').say('no, the time should be 11');
    expect(call.saying).toBe('I heard 11 AM. Is that right?');
    expect(call.say('yes').saying).toContain('I heard Friday, March 5th');
  });

  test.each([
    ['time', '8:15 pm', 'no, in the morning', '08:15'],
    ['time', '8:15 am', 'PM, not AM', '20:15'],
    ['time', '8:15 am', 'half an hour earlier', '07:45'],
    ['money', '$31.15', 'no, fifty cents', 31.5],
    ['money', '$15', 'no, fifty cents', 0.5],
    ['money', '$31.15', 'no, ten dollars less', 21.15],
    ['money', '$31.15', 'no, forty dollars less', null],
    ['number, max: 5', 'four', 'one more', 5],
    ['number, max: 5', 'four', 'three more', null],
    ['date, range: past', 'May 4th 1990', 'no, 1991', '1991-05-04'],
    ['date, range: past', 'May 4th 1990', 'no, the 14th', '1990-05-14'],
    ['date, range: future', 'April 9th', 'no, the day before', '2027-04-08'],
  ])('of a %s, %s and then %s is %s', (type, first, correction, value) => {
    const call = new ScriptedCall(form({ value: `type: ${type}, confirm: true` })).say(first).say(correction);
    expect(call.state).toMatchObject({ outcome: null, slots: { value } });
  });
});

test("a slot's fixed replies are rendered ahead, and no other type's", () => {
  const plan = flowOf(form({ home: 'type: address' }));
  const known = knownSpeech(plan).sentences.map(({ text }) => text);
  const call = new ScriptedCall(plan);
  for (const words of ['12 Oak Lane', 'Dover', 'Delaware']) expect(known).toContain(call.say(words).saying);
  expect(known).not.toContain('An hour has only 60 minutes.');
});
