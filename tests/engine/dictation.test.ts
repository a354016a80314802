import { describe, expect, test } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { openSpeech, openValues } from '../../engine/sealed.js';
import { sampleAnswers } from '../../simulator/answers.js';
import { ScriptedCall } from '../support/scripted-call.js';

const form = (field: string, rest = '', then = '{ end: completed }') => `
start: form
interrupts:
  person: { key: 0, to: desk }
states:
  form:
    collect: { value: { ask: "Well?", ${field} } }
    ${rest}
    on_give_up: stopped
    next: done
  desk: { end: desk }
  stopped: { end: stopped }
  done: ${then}
  ${then.includes('bye') ? 'bye: { end: completed }' : ''}
`;
const HOME = { street: '12 Oak Lane', unit: null, city: 'Dover', region: 'DE', postal_code: '19901' };
const WHOLE = '12 Oak Lane, Dover, Delaware 19901';

describe('an address', () => {
  test('is asked for part by part, and read back with no confirm', () => {
    const call = new ScriptedCall(form('type: address')).say('twelve oak lane');
    expect(call.saying).toBe('Which city is that in?');
    expect(call.say('Dover').silence().saying).toBe(`${PHRASES.noInput} Which state?`);
    expect(call.say('Delaware').press('19901').saying).toBe(
      'I heard 12 Oak Lane, Dover, Delaware, 1 9 9 0 1. Is that right?',
    );
    expect(call.say('yes').summary).toMatchObject({ outcome: 'completed', slots: { value: HOME } });
  });

  test('that is optional is not dropped at a silence once it has been begun', () => {
    const call = new ScriptedCall(form('type: address, required: false')).say('12 Oak Lane').silence();
    expect(call.saying).toContain('Which city');
  });

  test('takes more corrections than it has attempts', () => {
    const call = new ScriptedCall(form('type: address')).say('14 Elk Lane, Dozer, Delaware 19904');
    call.say("no it's 12").say('no, Oak Lane').say('the city is wrong').say('Dover').say('no, the zip is 19901');
    expect(call.say('yes').summary).toMatchObject({ outcome: 'completed', slots: { value: HOME } });
  });

  test('gives up on a part that never comes, and keeps nothing', () => {
    const call = new ScriptedCall(form('type: address')).say('12 Oak Lane, Dover, Delaware');
    for (let tries = 0; tries < 3; tries++) call.say('199').silence();
    expect([call.state.outcome, call.state.slots.value]).toEqual(['stopped', null]);
  });

  test('is one line within text', () => {
    const sms = '{ do: sms, with: { to: "+12025550100", text: "To {{ slots.value }}." }, next: bye }';
    const call = new ScriptedCall(form('type: address', '', sms)).say(WHOLE).say('yes');
    expect(JSON.stringify(call.state.jobs)).toContain('To 12 Oak Lane, Dover, DE 19901.');
  });

  test('when sensitive, is never in the clear, not even in parts', () => {
    const call = new ScriptedCall(form('type: address, sensitive: true'));
    call.say('14 Oak Lane, Dover').say('Delaware 19901').say("no it's 12").say('yes');
    expect(openValues(call.vault, call.state.slots.value)).toEqual(HOME);
    expect(JSON.stringify([call.record.journal, call.events])).not.toMatch(/Oak Lane|Dover|19901/);
  });
});

describe('a read-back', () => {
  test.each([
    ['type: name', "Mary-Jo O'Neil", "Mary-Jo O'Neil, spelled M A R Y hyphen J O, O apostrophe N E I L"],
    ['type: email', 'dana.m7@example.com', 'D A N A dot M 7, at example dot com'],
    ['type: code, pattern: A99A', 'B47K', "B 4 7 K, that's Bravo, 4, 7, Kilo"],
  ])('spells %s, sensitive or not', (field, said, heard) => {
    const wanted = `I heard ${heard}. Is that right?`;
    expect(new ScriptedCall(form(`${field}, confirm: true`)).say(said).saying).toBe(wanted);
    const secret = new ScriptedCall(form(`${field}, confirm: true, sensitive: true`)).say(said);
    expect(openSpeech(secret.vault, secret.saying)).toBe(wanted);
  });

  test('a review spells what was not read back by itself', () => {
    expect(new ScriptedCall(form('type: name', 'review: true')).say('Kim Lee').saying).toContain('K I M, L E E');
  });

  test('a correction is read back even at the last attempt, but not for ever', () => {
    const call = new ScriptedCall(form('type: number, confirm: true', 'attempts: 1')).say('fifty');
    expect(call.say('right, fifteen').saying).toBe('I heard 15. Is that right?');
    expect(call.say('no, sixteen').state.outcome).toBe('stopped');
  });

  test.each([
    ['type: number, confirm: true', ''],
    ['type: number', 'review: true'],
  ])('whose audio failed cannot be confirmed until it has been heard: %s %s', (field, rest) => {
    const call = new ScriptedCall(form(field, rest)).say('fifty').played('failed');
    expect(call.say('yes').press('1').state.outcome).toBeNull();
    expect(call.saying).toContain('50');
    expect(call.listen().say('yes').state.outcome).toBe('completed');
  });

  test('that never plays is given up, and its value dropped', () => {
    const call = new ScriptedCall(form('type: number, confirm: true')).say('fifty');
    call.played('failed').played('failed').played('failed');
    expect([call.state.outcome, call.state.slots.value]).toEqual(['stopped', null]);
  });
});

describe("an interrupt's key pressed alone", () => {
  test.each([
    ['type: date, range: past', 'desk'],
    ['type: digits, length: 4, sensitive: true', 'desk'],
    ['type: money, min: 1', 'desk'],
    ['type: digits, valid: { if: value | length > 3, otherwise: Too short. }', 'desk'],
    ['type: digits, sensitive: true, valid: { if: value | length > 3, otherwise: Too short. }', 'desk'],
    ['type: number', 'completed'],
  ])('in %s leads to %s', (field, outcome) => {
    expect(new ScriptedCall(form(field)).press('0').silence().state.outcome).toBe(outcome);
  });

  test('is a digit when more follow', () => {
    expect(new ScriptedCall(form('type: digits, length: 4')).press('0042').state.slots.value).toBe('0042');
  });
});

test('"hold on" in the middle of an entry gives more time than a pause', () => {
  const call = new ScriptedCall(form('type: digits, length: 4')).press('12');
  const pauseMs = call.stage.timer.afterMs;
  expect(call.say('hold on').stage.timer.afterMs).toBeGreaterThan(pauseMs);
  expect(call.press('34').state.slots.value).toBe('1234');
});

test.each([
  'type: code',
  'type: code, pattern: X',
  'type: code, pattern: A99XA',
  'type: code, min_length: 20',
  'type: money, min: 0.5, max: 0.9',
  'type: address',
])('a simulated caller has a whole answer for %s', (field) => {
  const call = new ScriptedCall(form(field));
  const [{ text }] = sampleAnswers(call.stage.listen);
  expect(call.say(text).state.slots.value).not.toBeNull();
});

test('money is keyed with a star for the point', () => {
  expect(new ScriptedCall(form('type: money')).press('12*50#').state.slots.value).toBe(12.5);
});
