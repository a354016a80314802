import { expect, test } from 'vitest';
import { parseDuration } from '../../engine/time/duration.js';
import { instantOf, isOpen, localTime, nextOpen } from '../../engine/time/local-time.js';
import { splitSentences } from '../../engine/wording/sentences.js';
import { speakValue } from '../../engine/wording/values.js';

test.each([
  ['digits', '4111222233334444', 'en-US', '4 1 1 1, 2 2 2 2, 3 3 3 3, 4 4 4 4'],
  ['digits', '1234567', 'en-US', '1 2 3, 4 5 6 7'],
  ['phone', '+442079460123', 'en-GB', '0 2 0, 7 9 4 6, 0 1 2 3'],
  ['phone', '+442079460123', 'en-US', 'plus 4 4, 2 0, 7 9 4 6, 0 1 2 3'],
  ['date', '1979-09-22', 'en-GB', 'the 22nd of September, 1979'],
  ['date', '1984-03-12', 'en-US', 'March 12th, 1984'],
  ['time', '00:05', 'en-US', '12:05 AM'],
  ['time', '12:00', 'en-US', '12 PM'],
  ['email', 'a.b@example.com', 'en-US', 'a dot b at example dot com'],
  ['enum', 'home_visit', 'en-US', 'home visit'],
  ['yes_no', false, 'en-US', 'no'],
  ['text', ['a', 'b', 'c'], 'en-US', 'a, b and c'],
])('a %s, %j, in %s', (type, value, language, spoken) => expect(speakValue({ type }, value, language)).toBe(spoken));

test('speech is cut at sentences, and not at titles, initials or decimals', () => {
  expect(splitSentences(' Dr. A. Test costs $3.50!  Is 9 a.m. fine?\n2 for news. ... ')).toEqual([
    'Dr. A. Test costs 3 dollars and 50 cents!',
    'Is 9 a.m. fine?',
    '2 for news.',
  ]);
  expect(Math.max(...splitSentences('word '.repeat(500)).map(({ length }) => length))).toBeLessThanOrEqual(400);
});

test('durations', () => {
  expect(['500ms', '1.5s', '10m', '2h', '3d', '6', 'soon'].map(parseDuration)).toEqual([
    500,
    1500,
    600_000,
    7_200_000,
    259_200_000,
    undefined,
    undefined,
  ]);
});

const ZONE = 'America/New_York';
const iso = (ms) => new Date(ms).toISOString().slice(0, 16);

test('local time follows a clock change', () => {
  expect(localTime(Date.parse('2027-03-14T07:00:00Z'), ZONE)).toMatchObject({
    iso: '2027-03-14T03:00:00-04:00',
    weekday: 'sun',
  });
  expect(iso(instantOf('2027-03-14', 150, ZONE))).toBe('2027-03-14T07:30');
  expect(iso(instantOf('2027-11-07', 90, ZONE))).toBe('2027-11-07T05:30');
});

test('hours: overnight ranges, holidays, and the next opening across a clock change', () => {
  const hours = {
    days: { fri: [[22 * 60, 2 * 60]], mon: [[540, 1020]], tue: [[540, 1020]] },
    holidays: ['2027-03-15'],
  };
  expect(isOpen(hours, ZONE, Date.parse('2027-03-13T06:59:00Z'))).toBe(true);
  expect(iso(nextOpen(hours, ZONE, Date.parse('2027-03-13T07:00:00Z')))).toBe('2027-03-16T13:00');
  expect(nextOpen({ days: {}, holidays: [] }, ZONE, 0)).toBeUndefined();
});
