import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { easterOf, isoDate } from '../../engine/understanding/slots/calendar.js';
import { gist, hear, listenToSlots } from '../support/hearing.js';

// It is 6 p.m. on Wednesday, March 4, 2026 in Los Angeles.
const US = 'timezone: America/Los_Angeles';
const GB = 'language: en-GB\ntimezone: Europe/London';

/** Each row is what some answers come to, and the answers with ` | ` between them. */
function table(title: string, field, rows: Record<string, string>, top = US) {
  const listen = listenToSlots({ value: field }, top);
  const cases = Object.entries(rows).flatMap(([meant, texts]) => texts.split(' | ').map((text) => [text, meant]));
  describe(title, () => it.each(cases)('%s is %s', (text, meant) => expect(gist(hear(listen, text))).toBe(meant)));
}

table(
  'a day to come',
  { type: 'date', range: 'future' },
  {
    '2026-03-12': 'next week on Thursday | Thursday of next week | a week from tomorrow | in a week and a day',
    '2026-03-06': 'day after tomorrow',
    '2026-03-19': 'the third Thursday of this month | the Thursday after March 15th | two days after St. Patrick’s Day',
    '2026-03-27': 'the last Friday of this month | last Friday in March',
    '2026-04-23': 'the 23rd of next month | April 22nd, no, the 23rd | not April 22nd, the 23rd',
    '2026-04-30': 'the last day of next month | a month after March 31st',
    '2026-06-29': 'two weeks after June 15th',
    '2026-07-03': 'the day before July 4th',
    '2026-11-26': 'Thanksgiving',
    '2026-04-03': 'Good Friday',
    '2027-08-03': 'August 3rd next year',
    '?2026-03-10': 'next Monday, no, Tuesday',
    '?2026-03-09': 'for three days from Friday',
    'invalid: That month has no such day.': 'the fifth Friday of March',
  },
);
table(
  'a day gone by',
  { type: 'date', range: 'past' },
  {
    '2026-02-24': 'Tuesday of last week | a week ago yesterday',
    '2026-03-02': 'this past Monday | the day before yesterday',
    '?2026-03-02': 'last Monday',
    '2025-12-22': 'three days before Christmas',
    '2026-02-03': 'the 3rd of last month',
    '?1984-06-19': 'June nineteen eighty-four',
    '1984-03-03': 'March 3rd 1985, sorry, 1984',
  },
);
table(
  'any day',
  { type: 'date' },
  { '?2026-02-27': 'it was on Friday', '?2025-10-20': 'October 20th', '?2026-03-02': 'the 2nd' },
);
table('a holiday of another country', { type: 'date', range: 'future' }, { '?2026-05-10': "Mother's Day" }, GB);
table(
  'a misheard birth date',
  { type: 'date', range: 'past' },
  {
    '?1963-06-12': '12 Dune 1963 | XII June 1963 | 12th of June to 1963 | 1206 19063 | 12 12 12 06 1963',
    '?1963-06-05': 'this of June 1963 | sis of the 6th 1963',
  },
  GB,
);

it('finds Easter', () => {
  const days = [1954, 1981, 2000, 2019, 2024, 2038].map((year) => isoDate(easterOf(year)));
  expect(days).toEqual(['1954-04-18', '1981-04-19', '2000-04-23', '2019-04-21', '2024-03-31', '2038-04-25']);
});

table(
  'a time',
  { type: 'time' },
  {
    '18:20': 'in twenty minutes | 20 min past six in the evening',
    '19:30': 'in an hour and a half | half an hour before 8 pm | tomorrow evening at 7:30',
    '09:00': 'noon Eastern | 11 am central time | 9 am PST',
    '11:45': 'quarter to twelve in the morning',
    '?02:00': 'in eight hours',
    '?23:00': '2 am Eastern',
    '20:00': '8 tomorrow night | eight in the pm',
    '?18:00': 'a table for 6 tomorrow evening',
    '?18:55': 'five to seven pm',
  },
);

table(
  'a number',
  { type: 'number' },
  {
    1500000: '1.5 million | one point five million | a million and a half | one and a half million | 1,500 thousand',
    250000: 'a quarter of a million | 250k | 250 grand',
    18: 'a dozen and a half | one and a half dozen',
    321: '3 hundred and 21',
    2.5: '2 1/2 | 2½',
    0.75: 'three quarters | 3/4 | .75',
    100.75: 'a hundred and three quarters',
    '-12': 'minus twelve | -12 | −12',
    '?44': 'four four',
    'invalid: A number has only one decimal point.': 'press:1*2*',
  },
);
table('a number of days', { type: 'number', ask: 'How many days ago?' }, { 14: '14 days ago', '?14': 'two weeks' });

table(
  'money',
  { type: 'money', min: 0.25, max: 5000 },
  {
    12.5: '$12.50 | twelve dollars fifty | twelve and fifty cents | twelve and a half US dollars | press:12*50# | press:12*5#',
    1.5: 'a dollar fifty | a buck and a half',
    19.9: 'nineteen dollars ninety',
    5.05: 'five dollars oh five | five dollars and five cents',
    0.5: 'fifty cents | half a dollar | $.50 | press:*50#',
    1250: 'press:1250# | $1,250 | 1.25k',
    '?12.5': 'twelve fifty',
    '?5.05': 'five dollars five',
    'invalid: I need the amount in US dollars.': 'twenty euros | £20 | 50p | twenty Canadian dollars',
    'invalid: An amount has at most 2 digits after the point.': '$12.505 | press:12*505#',
    'invalid: The amount must be between 25 cents and 5,000 dollars.': 'six grand | minus $5',
    no_match: '5 people | 3 days',
  },
);
table(
  'pounds',
  { type: 'money' },
  { 12.5: 'twelve pounds fifty', 0.5: '50p', 'invalid: I need the amount in British pounds.': '$5' },
  GB,
);
table(
  'yen',
  { type: 'money', currency: 'JPY' },
  { '?1250': 'twelve fifty', 'invalid: The amount must be a whole number.': '12.50' },
);

it('reads every amount exactly to the cent, however it is given', () => {
  const listen = listenToSlots({ amount: { type: 'money' } });
  const property = fc.property(
    fc.integer({ min: 1, max: 999_999_999 }),
    fc.integer({ min: 10, max: 99 }),
    (major, minor) => {
      for (const text of [
        `$${major.toLocaleString('en')}.${minor}`,
        `${major} dollars and ${minor} cents`,
        `press:${major}*${minor}#`,
      ])
        expect(hear(listen, text).values).toEqual({ amount: Number(`${major}.${minor}`) });
    },
  );
  fc.assert(property, { seed: 13, numRuns: 60 });
});

it('takes an amount that came with another answer only if it names its unit', () => {
  const listen = listenToSlots({ day: { type: 'date' }, amount: { type: 'money' }, copies: { type: 'number' } }, US);
  expect(hear(listen, '$20 on Friday, two copies').values).toEqual({ day: '2026-03-06', amount: 20, copies: 2 });
  expect(hear(listen, 'Friday, for two').values).toEqual({ day: '2026-03-06', copies: 2 });
});
