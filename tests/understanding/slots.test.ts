import { describe, expect, it } from 'vitest';
import { gist, hear, listenToSlots } from '../support/hearing.js';

const US = `timezone: America/Los_Angeles
interrupts:
  goodbye: { key: 9, aliases: [bye], to: done }
  agent: { aliases: [operator], to: done }`;
const GB = 'language: en-GB\ntimezone: Europe/London';

/** Each row is the steps, separated by ` / `, and what they come to. */
function table(title, field, top, rows) {
  const listen = listenToSlots({ value: field }, top);
  describe(title, () =>
    it.each(rows)('%s is %s', (steps, meant) => expect(gist(hear(listen, ...steps.split(' / ')))).toBe(meant)),
  );
}

table('digits', { type: 'digits', length: 5 }, US, [
  ['press:90210', '90210'],
  ['press:902', 'partial'],
  ['press:902#', 'invalid: That was 3 digits, and I need 5.'],
  ['press:902 / pause', 'invalid: That was 3 digits, and I need 5.'],
  ['press:90*', "invalid: Let's start again."],
  ['oh two one three nine', '02139'],
  ["it's double five, oh, one two", '55012'],
  ['triple seven forty two', '77742'],
  ['sixty six oh one', 'partial'],
  ['nine oh / two one oh', '90210'],
  ['nine oh / hold on / press:210', '90210'],
  ['nine oh / nine oh two one oh', '90210'],
  ['1 2 for 5 6', '12456'],
  ['nine one, no sorry, nine oh two one oh', '90210'],
  ['one two three four five six', 'invalid: That was 6 digits, and I need 5.'],
  ['nine', 'partial'],
  ['get me an operator', '!agent'],
  ["I don't have one", 'no_match'],
  ['banana', 'no_match'],
]);

table('digits of any length', { type: 'digits', min_length: 3, max_length: 8, required: false }, US, [
  ['press:1234#', '1234'],
  ['12 34 / 56 / pause', '123456'],
  ["1234 / that's all", '1234'],
  ['press:#', 'null'],
  ['skip that', 'null'],
]);

table('phone', { type: 'phone' }, US, [
  ['press:2025550142', '+12025550142'],
  ['press:12025550142', '+12025550142'],
  ['(202) 555-0177', '+12025550177'],
  ['my number is eight hundred five five five oh one double two', '+18005550122'],
  ['plus four four two oh seven nine four six oh oh one eight', '+442079460018'],
  ['555 0142 / pause', 'invalid: That is too few digits for a phone number. Please include the area code.'],
  ['555 555 0142', '?+15555550142'],
  ['press:0005550142', 'invalid: An area code cannot start with zero or one.'],
]);
table('a British phone', { type: 'phone' }, GB, [
  ['oh two oh, seven nine four six, double oh one eight', '+442079460018'],
]);

it('early endpointing splits an answer', () => {
  const listen = listenToSlots({ phone: { type: 'phone' } });
  expect(gist(hear(listen, 'two oh two, five five five'))).toBe('partial');
  expect(gist(hear(listen, 'two oh two, five five five', 'oh one four two'))).toBe('+12025550142');
});

table('number', { type: 'number', min: -10, max: 5000 }, US, [
  ['forty-two', '42'],
  ['a hundred and five', '105'],
  ['two thousand three hundred', '2300'],
  ['1,250', '1250'],
  ['$12.50', '12.5'],
  ['twelve dollars and five cents', '12.05'],
  ['three point one four', '3.14'],
  ['two and a half', '2.5'],
  ['minus five', '-5'],
  ['a couple', '2'],
  ['four, no, five of us', '5'],
  ['five, not four', '5'],
  ['for', '4'],
  ['three or four', 'clarify: Which one, three or four?'],
  ['twelve fifty', '?1250'],
  ['press:12#', '12'],
  ['press:12*5 / pause', '12.5'],
  ['press:9', 'partial'],
  ['six thousand', 'invalid: The number must be between -10 and 5000.'],
  ['one moment', 'check_in'],
  ['the 27th', 'no_match'],
]);

table('a past date', { type: 'date', range: 'past' }, US, [
  ['March 3rd, 1984', '1984-03-03'],
  ['the twenty first of June nineteen oh five', '1905-06-21'],
  ['July fourth two thousand and one', '2001-07-04'],
  ['May 5 twenty twelve', '2012-05-05'],
  ['3/4/1984', '1984-03-04'],
  ['1984-03-04', '1984-03-04'],
  ['25/12/1990', '?1990-12-25'],
  ['the 27th of the 9th 1979', '1979-09-27'],
  ['oh three oh four eighty four', '1984-03-04'],
  ['press:03041984', '1984-03-04'],
  ['press:0304', 'partial'],
  ['press:030484#', '1984-03-04'],
  ['March third / nineteen eighty four', '1984-03-03'],
  ['March / third 1984', '1984-03-03'],
  ['January 9th / pause', '?2026-01-09'],
  ['March third 1984, no, the fourth', '1984-03-04'],
  ['yesterday', '2026-03-03'],
  ['on Monday', '2026-03-02'],
  ['three days ago', '2026-03-01'],
  ['February 30th 1990', 'invalid: February does not have 30 days.'],
  ['February 29 1991', 'invalid: February 1991 has only 28 days.'],
  ['June 1st 2030', 'invalid: That date is in the future.'],
  ['March 1984', 'invalid: I need the day of the month as well.'],
  ['press:13451990', 'invalid: There is no month 13.'],
  ['may I think about it', 'no_match'],
]);

it('normalisation left to the prompt', () => {
  expect(gist(hear(listenToSlots({ born: { type: 'date', range: 'past' } }), 'March third, eighty-four'))).toBe(
    '1984-03-03',
  );
});

table('a British date', { type: 'date', range: 'past' }, GB, [
  ['3/4/1984', '1984-04-03'],
  ['press:03041984', '1984-04-03'],
  ['1506 1971', '1971-06-15'],
  ['15061 971', '1971-06-15'],
  ['15:06 1971', '1971-06-15'],
  ['15th of June 1970 1', '1971-06-15'],
  ['yesterday', '2026-03-04'],
]);

table('a future date', { type: 'date', range: 'future' }, US, [
  ['today', '2026-03-04'],
  ['tomorrow', '2026-03-05'],
  ['the day after tomorrow', '2026-03-06'],
  ['Monday', '2026-03-09'],
  ['this Friday', '2026-03-06'],
  ['Wednesday', '?2026-03-04'],
  ['next Tuesday', '2026-03-10'],
  ['not Monday, Tuesday', '2026-03-10'],
  ['a week from Friday', '2026-03-13'],
  ['in two weeks', '2026-03-18'],
  ['the 2nd', '2026-04-02'],
  ['Friday the 13th', '2026-03-13'],
  ['Monday the 13th', '?2026-03-13'],
  ['January 5th', '2027-01-05'],
  ['April 3rd at 10 am', '2026-04-03'],
  ['press:0403#', '2026-04-03'],
  ['yesterday', 'invalid: That date has already passed.'],
  ['April 31st', 'invalid: April does not have 31 days.'],
]);

table('time', { type: 'time' }, US, [
  ['3:30 p.m.', '15:30'],
  ['nine oh five in the morning', '09:05'],
  ['12 am', '00:00'],
  ['noon', '12:00'],
  ['quarter to twelve at night', '23:45'],
  ['half past six in the evening', '18:30'],
  ['ten past 4pm', '16:10'],
  ['fifteen hundred', '15:00'],
  ['seventeen forty five', '17:45'],
  ['two thirty', '?14:30'],
  ['3 pm, no, 4 pm', '16:00'],
  ['press:0930', '09:30'],
  ['press:1545', '15:45'],
  ['press:2575', 'invalid: An hour has only 60 minutes.'],
  ["25 o'clock", 'invalid: A day has only 24 hours.'],
]);

table('email', { type: 'email' }, US, [
  ["It's Dana.Marr@example.com.", 'dana.marr@example.com'],
  ['dana dot marr at example dot com', 'dana.marr@example.com'],
  ['my email is d a n a underscore 7 at example dot co dot uk', 'dana_7@example.co.uk'],
  ['m as in mary, a, double r at example.org', 'marr@example.org'],
  ['dana at / example dot com', 'dana@example.com'],
  ['dana example / pause', 'invalid: An email address has a name, an at sign, and a domain such as example dot com.'],
]);

table('name', { type: 'name' }, US, [
  ['dana marr', 'Dana Marr'],
  ["Hi, my name's Zoë O'Neil-Marr, thanks", "Zoë O'Neil-Marr"],
  ['this is Will McCoy calling', 'Will McCoy'],
  ['Dana Mar, M A R R', 'Dana Marr'],
  ["Dana, that's D-A-N-A", 'Dana'],
  ['delta alpha november alpha', 'Dana'],
  ['Mike Lima', 'Mike Lima'],
  ['d-a-n-a m-a-r-r', 'Dana Marr'],
  ['D. J. Marr', 'D J Marr'],
  ['Dana, sorry, Dina Marr', 'Dina Marr'],
  ['I want an operator', '!agent'],
  ["I don't know", 'no_match'],
  ['what?', 'clarify: Let me ask again.'],
  ['press:9', '!goodbye'],
]);

table('enum', { type: 'enum', values: ['small', 'medium', 'extra large'] }, US, [
  ['a small one please', 'small'],
  ['not small, medium', 'medium'],
  ['press:3', 'extra large'],
  ['large', '?extra large'],
  ['small or medium', 'clarify: Which one, small or medium?'],
  ['purple', 'no_match'],
]);

table('text', { type: 'text' }, US, [
  ['It said goodbye and hung up.', 'It said goodbye and hung up.'],
  ['Goodbye.', '!goodbye'],
  ['nine', 'nine'],
  ['press:9', '!goodbye'],
  ['🙂', 'no_match'],
]);

table('yes or no', { type: 'yes_no' }, US, [
  ...[
    'yes',
    'Yeah, go ahead',
    "that's right",
    'uh-huh',
    'sure, why not',
    'no problem',
    "that's not wrong",
    'I do',
    'I think so',
    'no, wait, yes',
    'press:1',
  ].map((text) => [text, 'true']),
  ...[
    'no',
    'no thanks',
    "that's not right",
    'absolutely not',
    "I don't think so",
    'yeah, no',
    "no, I'm fine",
    'wrong',
    'press:2',
  ].map((text) => [text, 'false']),
  ...[
    "I'm not sure",
    'maybe',
    'yes and no',
    'no idea',
    'is that right?',
    'turn right at the next big junction',
    'press:5',
  ].map((text) => [text, 'no_match']),
  ['press:9', '!goodbye'],
]);

describe('several slots in one breath', () => {
  const slots = {
    guests: { type: 'number', min: 1, max: 12 },
    day: { type: 'date', range: 'future' },
    at: { type: 'time' },
    name: { type: 'name' },
    seating: { type: 'enum', values: ['inside', 'terrace'] },
    phone: { type: 'phone' },
    zip: { type: 'digits', length: 5 },
  };
  const askedFirst = (slot) => listenToSlots({ [slot]: slots[slot], ...slots }, US);
  it.each([
    [
      'guests',
      'four of us tomorrow at 7 pm on the terrace',
      { guests: 4, day: '2026-03-05', at: '19:00', seating: 'terrace' },
    ],
    ['day', 'March 20th at half past six in the evening for two', { day: '2026-03-20', at: '18:30', guests: 2 }],
    ['name', 'Dana Marr, 202 555 0142', { name: 'Dana Marr', phone: '+12025550142' }],
    ['name', 'Dana Marr tomorrow at noon', { name: 'Dana Marr', day: '2026-03-05', at: '12:00' }],
    ['name', 'April May', { name: 'April May' }],
    ['zip', 'my phone is 202 555 0142 and my zip is 02139', { zip: '02139', phone: '+12025550142' }],
    ['guests', 'six, my name is Dana Marr', { guests: 6, name: 'Dana Marr' }],
    ['guests', 'two at seven', { guests: 2 }],
    ['guests', 'next Friday', { day: '2026-03-13' }],
    ['phone', 'two oh two five five / five oh one four two', { phone: '+12025550142' }],
  ])('asked for %s: %s', (slot, steps, values) =>
    expect(hear(askedFirst(slot), ...steps.split(' / ')).values).toEqual(values),
  );

  it('gives two dates to two slots in order', () => {
    const stay = listenToSlots({ arrive: { type: 'date' }, leave: { type: 'date' } }, US);
    expect(hear(stay, 'from April 3rd to April 10th').values).toEqual({ arrive: '2026-04-03', leave: '2026-04-10' });
  });
});

describe('an answer to a read-back', () => {
  const readBack = (field) => {
    const listen = listenToSlots({ value: field }, US);
    return { ...listen, expect: { kind: 'yes_no', otherwise: { ...listen.expect, held: '02139' } } };
  };
  it.each([
    [{ type: 'digits', length: 5 }, "no, it's 02138", '02138'],
    [{ type: 'digits', length: 5 }, 'yes, 02139', 'yes'],
    [{ type: 'digits', length: 5 }, 'no, the last one is wrong', 'no'],
    [{ type: 'digits', length: 5 }, 'press:2', 'no'],
    [{ type: 'number' }, 'yes, but make it five', '?5'],
    [{ type: 'number' }, 'no, not four', 'no'],
    [{ type: 'number' }, 'no, the other one', 'no'],
    [{ type: 'name' }, "no, it's Dina Marr", 'Dina Marr'],
    [{ type: 'name' }, "no that's not my name", 'no'],
    [{ type: 'name' }, 'pardon', 'no_match'],
    [{ type: 'text' }, "no, that's not what I said", 'no'],
    [{ type: 'email' }, 'no it is misspelled', 'no'],
  ])('%j: %s is %s', (field, step, meant) => expect(gist(hear(readBack(field), step))).toBe(meant));
});

it('repairs a value from an alternative, and reads it back', () => {
  const listen = listenToSlots({ born: { type: 'date', range: 'past' } }, GB);
  expect(gist(hear(listen, { text: 'dirty of June 1971', alternatives: ['30 of June 1971'] }))).toBe('?1971-06-30');
  expect(gist(hear(listen, { text: '30 June 1971', confidence: 0.4 }))).toBe('?1971-06-30');
});
