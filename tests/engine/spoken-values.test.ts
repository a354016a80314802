import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createVault } from '../../adapters/vault.js';
import { knownSpeech } from '../../engine/analysis/known-speech.js';
import { speakAmounts } from '../../engine/languages/english/speaking/money.js';
import { openSpeech, seal } from '../../engine/sealed.js';
import { renderText } from '../../engine/templates/render.js';
import { isOpen } from '../../engine/time/local-time.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { TalkerStream } from '../../line/speaking/talker.js';
import { flowOf, ScriptedCall } from '../support/scripted-call.js';

const CHICAGO = { language: 'en-US', timezone: 'America/Chicago' };
const filtered = (filter, value, options = CHICAGO) => renderText(`{{ value | ${filter} }}`, { value }, options);

describe('money', () => {
  test.each([
    ['$12.5', '12 dollars and 50 cents'],
    ['$12.05.', '12 dollars and 5 cents.'],
    ['$1.01, $1, $0 and $.5', '1 dollar and 1 cent, 1 dollar, 0 dollars and 50 cents'],
    ['$-40.25 or -$40.25 or −$3', 'minus 40 dollars and 25 cents or minus 40 dollars and 25 cents or minus 3 dollars'],
    ['$0.30000000000000004', '30 cents'],
    ['$-2.7e-17', '0 dollars'],
    ['$1.005 and $19.999', '1 dollar and 1 cent and 20 dollars'],
    ['$0.005 a minute', '0.5 cents a minute'],
    ['$1984 and $1,234,567.8', '1,984 dollars and 1,234,567 dollars and 80 cents'],
    ['$1.5 million or $20k', '1.5 million dollars or 20 thousand dollars'],
    [
      '$5-$10, $5–10 or $2-3 million',
      '5 dollars to 10 dollars, 5 dollars to 10 dollars or 2 million dollars to 3 million dollars',
    ],
    ['Co-pay-$5, total - $7', 'Co-pay-5 dollars, total - 7 dollars'],
    ['a $5 fee', 'a 5 dollar fee'],
    ['$5 dollars, $2.50 USD, C$4', '5 dollars, 2 US dollars and 50 cents, 4 Canadian dollars'],
    [
      '£0.01, £3.2, €12,50, 1.234,50 € and ¥500',
      '1 penny, 3 pounds and 20 pence, 12 euros and 50 cents, 1,234 euros and 50 cents and 500 yen',
    ],
    ['R$5, $1.2.3 and a $ sign', 'R$5, $1.2.3 and a $ sign'],
  ])('%s', (text, spoken) => {
    expect(speakAmounts(text)).toBe(spoken);
    expect(speakAmounts(spoken)).toBe(spoken);
  });

  test('any number of cents is said exactly, with a sign or with as_money', () => {
    const saysExactly = fc.property(fc.integer({ min: -1e9, max: 1e9 }), (cents) => {
      const spoken = filtered('as_money', cents / 100);
      const count = (unit) => Number(new RegExp(`([\\d,]+) ${unit}`).exec(spoken)?.[1].replaceAll(',', '') ?? 0);
      expect((spoken.startsWith('minus') ? -1 : 1) * (count('dollar') * 100 + count('cent'))).toBe(cents);
      expect(speakAmounts(`$${cents / 100}`)).toBe(spoken);
    });
    fc.assert(saysExactly, { seed: 13, numRuns: 300 });
  });

  test('as_money takes its currency from its argument, else the region', () => {
    expect(filtered("as_money('eur')", '1,200.5')).toBe('1,200 euros and 50 cents');
    expect(filtered('as_money', 2.5, { language: 'en-GB', timezone: 'UTC' })).toBe('2 pounds and 50 pence');
    expect(filtered('as_money', null)).toBe('');
    expect(() => filtered('as_money', 'lots')).toThrow('"lots" is not an amount of money');
  });

  test('a money slot is said once in its own currency, however the prompt dresses it', () => {
    const { saying } = new ScriptedCall(`
start: a
slots: { fee: { type: money, currency: GBP, initial: -0.5 } }
states:
  a: { end: done, say: "{{ slots.fee }}, £{{ slots.fee }}, {{ slots.fee }} pounds, {{ slots.fee | as_money }}." }`);
    expect(saying).toBe(`${Array(4).fill('minus 50 pence').join(', ')}.`);
  });

  test('a fixed amount is prerendered in the words that the call says', () => {
    const plan = flowOf('start: a\nstates:\n  a: { end: done, say: It costs $9.5. }');
    expect(new ScriptedCall(plan).saying).toBe('It costs 9 dollars and 50 cents.');
    expect(knownSpeech(plan).sentences).toContainEqual({ text: 'It costs 9 dollars and 50 cents.' });
  });

  test('a sealed amount is money once it is opened', () => {
    const vault = createVault();
    expect(openSpeech(vault, `Pay $${seal(vault, 'c1', { value: 7.5, spoken: '7.5' })}?`)).toBe(
      'Pay 7 dollars and 50 cents?',
    );
  });

  test('an amount that the Talker streams in pieces is said whole', () => {
    const stream = new TalkerStream(1, { neverSay: [], timeoutMs: 1000 }, 'en-US', 0);
    const said = [...stream.add('Thanks. It is $12', 0), ...stream.add('.5 today.', 0), ...stream.finish(0, true)];
    expect(said).toEqual(['Thanks.', 'It is 12 dollars and 50 cents today.']);
  });
});

describe('dates and times', () => {
  test.each([
    ['2027-03-04T01:30:00Z', 'March 3rd, 2027', '7:30 PM'],
    ['2027-07-04T01:30:00.250+02:00', 'July 3rd, 2027', '6:30 PM'],
    ['2027-03-04 01:30:00+00', 'March 3rd, 2027', '7:30 PM'],
    ['Thu, 04 Mar 2027 01:30:00 GMT', 'March 3rd, 2027', '7:30 PM'],
    [1804123800, 'March 3rd, 2027', '7:30 PM'],
    [1804123800000, 'March 3rd, 2027', '7:30 PM'],
    ['2027-03-04T01:30', 'March 4th, 2027', '1:30 AM'],
    ['2027-03-04 9:05', 'March 4th, 2027', '9:05 AM'],
    ['3/4/2027 2:00 PM', 'March 4th, 2027', '2 PM'],
    ['March 4th, 2027 at 12pm', 'March 4th, 2027', '12 PM'],
    ['2027-12-31T24:00', 'January 1st, 2028', 'midnight'],
  ])('%s in Chicago', (value, date, time) => {
    expect([filtered('as_date', value), filtered('as_time', value)]).toEqual([date, time]);
  });

  test('a bare date or time has no zone to leave, and the region orders day and month', () => {
    expect(filtered('as_date', '2028-02-29')).toBe('February 29th, 2028');
    expect(['24:00', '9:05', '14:00:00'].map((time) => filtered('as_time', time))).toEqual([
      'midnight',
      '9:05 AM',
      '2 PM',
    ]);
    expect(filtered('as_date', '03/04/2027', { language: 'en-GB', timezone: 'UTC' })).toBe('the 3rd of April, 2027');
  });

  test.each(['2027-02-30', '2027-02-29T10:00Z', '2027-13-01', '2027-03-04T25:00', 'soon', '14:00', 42, [1]])(
    '%s fails as a date',
    (value) => expect(() => filtered('as_date', value)).toThrow('is not a date'),
  );

  test.each(['24:01', '25:00', '10:61', '13 PM', '2027-03-04', '14:00Z', 'later', 9])('%s fails as a time', (value) =>
    expect(() => filtered('as_time', value)).toThrow('is not a time'),
  );

  test('prompts, typed slots and set all use the zone of the flow', () => {
    const call = new ScriptedCall(`
start: a
timezone: America/Chicago
slots: { at: { initial: "2027-03-04T01:30:00Z" }, day: { type: date }, hour: { type: time } }
states:
  a: { next: [{ to: b, set: { day: "{{ slots.at }}", hour: "{{ slots.at }}", text: "{{ slots.at | as_time }}" } }] }
  b: { end: done, say: "{{ slots.day }} at {{ slots.hour }}, {{ slots.text }}, {{ slots.at | as_time }}." }`);
    expect(call.saying).toBe('March 3rd, 2027 at 7:30 PM, 7:30 PM, 7:30 PM.');
  });

  test('hours that end at 23:59 include that minute', () => {
    const hours = { days: { mon: [[0, 1439]] }, holidays: [] };
    expect(isOpen(hours, 'UTC', Date.parse('2027-03-01T23:59:59Z'))).toBe(true);
    expect(isOpen(hours, 'UTC', Date.parse('2027-03-02T00:00:00Z'))).toBe(false);
  });
});

test('an abbreviation does not end a sentence, and the word "no" does', () => {
  const sentences = ['Come on Jan. 5 to Apt. B, Ste. 200, door No. 3, or dial ext. 12.', 'No.', 'Press 1.'];
  expect(splitSentences(sentences.join(' '))).toEqual(sentences);
});
