import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sampleAddress, writeAddress } from '../../engine/values/address.js';
import { gist, hear, listenToSlots } from '../support/hearing.js';

const TOP = 'interrupts:\n  person: { key: 0, aliases: [operator], to: done }';

/** What the steps, separated by ` / `, come to once the caller stops. */
function meant(listen, steps) {
  const all = steps.split(' / ');
  const meaning = hear(listen, ...all);
  return gist(meaning.entry ? hear(listen, ...all, 'pause') : meaning);
}

function table(title, field, rows, top = TOP) {
  const listen = listenToSlots({ value: field }, top);
  describe(title, () => it.each(rows)('%s is %s', (steps, wanted) => expect(meant(listen, steps)).toBe(wanted)));
}

function readBack(title, field, held, rows) {
  const { expect: asked, ...listen } = listenToSlots({ value: field }, TOP);
  const confirming = { ...listen, expect: { kind: 'yes_no', otherwise: { ...asked, held } } };
  describe(`${title} at a read-back`, () =>
    it.each(rows)('%s is %s', (text, wanted) => expect(gist(hear(confirming, text))).toBe(wanted)));
}

const LETTERS = 'invalid: That had a letter in it, and I need only digits.';
table('digits', { type: 'digits' }, [
  ['B 4 7 K 9', LETTERS],
  ['12a34', LETTERS],
  ['A 4 7 2', LETTERS],
  ['bravo four seven', LETTERS],
  ["it's a 4 4 1 2", '4412'],
  ['three zeros then five', '0005'],
  ['two ohs and a seven', '007'],
  ["3 0's then 5", '0005'],
  ['zero three times then five', '0005'],
  ['double-five two', '552'],
  ['4412, no sorry, 4413', '4413'],
  ['4412 and 5566', '?44125566'],
  ['4.5', '?45'],
  ['for 4 1 2', '?4412'],
  ['press:12 / hmm / press:3456', '123456'],
  ['press:12 / banana / press:3456', '123456'],
  ['press:12 / oh / press:3456', '123456'],
  ["press:12 / I don't know the rest", '?12'],
  ["press:12 / that's all", '12'],
  ['press:12 / start over', "invalid: Let's start again."],
  ['4 4 1 hang on / 2', '?4412'],
  ['press:0', '0'],
]);

table('digits of a fixed length', { type: 'digits', length: 6 }, [
  ['press:0', '!person'],
  ['press:012345', '012345'],
  ['press:12 / what was it / press:3456', '123456'],
  ['one two three hold on / four five six', '123456'],
  ["hold on it's in my other bag", 'check_in'],
  ['123456, sorry, 57', '?123457'],
  ['the first part is 123 and the rest is 456', '123456'],
]);
table('a number whose least value is above an interrupt key', { type: 'number', min: 1, max: 9 }, [
  ['press:0', '!person'],
]);

table('phone', { type: 'phone' }, [
  ['area code 202 and the number is 555 0142', '+12025550142'],
  ['two oh two three fives oh one four two', '+12025550142'],
  ['plus 44 20 7946 0018', '+442079460018'],
  ['202 555 0142 extension 12', '?+12025550142'],
  ['202 555 0142, sorry, 0143', '?+12025550143'],
]);

const FORM = 'invalid: I need 2 letters, then 4 digits.';
table('a code with a pattern', { type: 'code', pattern: 'AA9999' }, [
  ['a b one two three four', 'AB1234'],
  ['ab1234', 'AB1234'],
  ['AB-1234.', 'AB1234'],
  ["it's a BD1234", 'BD1234'],
  ['Alpha, Bravo, 1, 2, 3, 4.', 'AB1234'],
  ['Be as in boy tea as in Tom, five, five, oh nine.', 'BT5509'],
  ['b for bravo, x for x-ray, 1234', 'BX1234'],
  ['D as in boy, C, 1234', '?BC1234'],
  ['why are 1 2 3 4', 'YR1234'],
  ['double you x 1234', 'WX1234'],
  ["two B's three zeros five", 'BB0005'],
  ['oh K one oh three oh', 'OK1030'],
  ['OK 1030', 'OK1030'],
  ['IM 1234', 'IM1234'],
  ['eight K 1 2 3 H', 'HK1238'],
  ['B and 1234', '?BN1234'],
  ['A / B / 12 / hold on / press:34', 'AB1234'],
  ['A B 1 / A B 1 2 3 4', 'AB1234'],
  ['A B 1 2 3', FORM],
  ['A B C 1 2 3 4', FORM],
  ['press:5', 'invalid: It has letters in it, so please say it.'],
  ['press:0', '!person'],
]);

table('a code with lengths', { type: 'code', min_length: 4, max_length: 10 }, [
  ['X-ray seven-tango to Quebec.', 'X7T2Q'],
  ['the code is XKCD', 'XKCD'],
  ['B one oh five', '?B105'],
  ['B one zero five', 'B105'],
  ['K oh T 4', '?KOT4'],
  ['K O T 4', 'KOT4'],
  ['B oh 5 7', '?B057'],
  ['1ST4', '1ST4'],
  ['40K7', '40K7'],
  ['all caps B47K9', 'B47K9'],
  ['B 4 7 canine', '?B47K9'],
  ['press:12345#', '12345'],
  ['B 4', 'invalid: That was 2 characters, and I need at least 4.'],
  ['I lost it', 'no_match'],
]);

table('name', { type: 'name' }, [
  ['last name Lee first name Kim', 'Kim Lee'],
  ['Kim is my first name, Lee is my last name', 'Kim Lee'],
  ['Kim, surname Lee', 'Kim Lee'],
  ['last name Do, first name Minh', 'Minh Do'],
  ['I am called Dana Marr', 'Dana Marr'],
  ['O apostrophe N E I L', "O'Neil"],
  ["mary hyphen jane o'connor", "Mary-Jane O'Connor"],
  ['D A N A space M A R R', 'Dana Marr'],
  ['Kim Lee, spelled L E I G H', 'Kim Leigh'],
  ['Marr, M as in Mary, A, double R', 'Marr'],
  ['capital M c capital D o n a l d', 'McDonald'],
  ['Cathy with a K', '?Kathy'],
  ['Jon without an H', 'Jon'],
  ['will smith', 'Will Smith'],
  ['Sandra Oh', 'Sandra Oh'],
  ['Maria de la Cruz', 'Maria de la Cruz'],
  ['Bond, James Bond', 'James Bond'],
  ['my name is river pebble', '?River Pebble'],
  ['zorp Dana Marr', '?Zorp Dana Marr'],
  ['dana marr, zorp', '?Dana Marr Zorp'],
  ['technical support', '?Technical Support'],
]);

it.each([
  'why do you need that',
  'why are you asking',
  'I have chest pain',
  "I'm tired",
  'this is ridiculous',
  'will you help me',
  'call me back later',
  'mark it down',
  'no idea',
  "that's private",
  'customer service representative',
  "I'm from Boston",
])('"%s" is no name', (text) =>
  expect(hear(listenToSlots({ value: { type: 'name' } }), text).kind).toMatch(/^(no_match|clarify)$/),
);

table('email', { type: 'email' }, [
  ['dana at example dot com all lowercase', 'dana@example.com'],
  ['dana at example dot com, no spaces', 'dana@example.com'],
  ['you can reach me at dana at example dot com', 'dana@example.com'],
  ['dana oh seven at example dash mail dot org', 'dana07@example-mail.org'],
  ['dana, d a n a, at example dot com', 'dana@example.com'],
  ["dana at example dot com, that's D I N A", '?dina@example.com'],
  ['dana marr at example dot com', '?danamarr@example.com'],
  ['dana at example dot con', '?dana@example.con'],
  ['no-reply@example.com', 'no-reply@example.com'],
  ['j.r.r@example.com', 'j.r.r@example.com'],
  ['dana / at / example dot co / dot uk', 'dana@example.co.uk'],
]);

table('text', { type: 'text' }, [
  ['one second let me check', 'check_in'],
  ['give me a minute to think', 'check_in'],
  ["hold on, someone's at the door", "?hold on, someone's at the door"],
  ['please call me back in a minute', 'please call me back in a minute'],
  ['I need to see the doctor', 'I need to see the doctor'],
]);

const MAIN = '?123 Main Street, Springfield, IL 62701';
table('address', { type: 'address' }, [
  ['one twenty three main street springfield illinois six two seven oh one', MAIN],
  ['123 Main St., Apt. 4B, Springfield, IL 62701.', '?123 Main Street, Apartment 4B, Springfield, IL 62701'],
  [
    'apartment 4, 123 Main Street in Springfield Illinois, zip code 62701',
    '?123 Main Street, Apartment 4, Springfield, IL 62701',
  ],
  ['I live at 350 Fifth Avenue, New York, New York 10118', '?350 5th Avenue, New York, NY 10118'],
  [
    '12345 Ventura Blvd suite 200 Los Angeles California 91604',
    '?12345 Ventura Boulevard, Suite 200, Los Angeles, CA 91604',
  ],
  ['77 Washington Street Kansas City Missouri 64105', '?77 Washington Street, Kansas City, MO 64105'],
  ['9 May Road St. Louis Missouri 63101', '?9 May Road, Saint Louis, MO 63101'],
  ['5 Pine Lane Portland OR 97201', '?5 Pine Lane, Portland, OR 97201'],
  ['5 Pine Ct Hartford CT 06103-1234', '?5 Pine Court, Hartford, CT 06103-1234'],
  ['P. O. Box ninety nine, Austin, Texas 78701', '?PO Box 99, Austin, TX 78701'],
  ['200 El Camino Real Palo Alto California 94301 / Palo Alto', '?200 El Camino Real, Palo Alto, CA 94301'],
  ['125 Main Street, sorry, 123 Main Street, Springfield IL 62701', MAIN],
  ['one second street Troy New York 12180', '?1 2nd Street, Troy, NY 12180'],
  ['Main Street', 'ask: What is the house number?'],
  ['123 Main Street', 'ask: Which city is that in?'],
  ['123 Main Street / Springfield', 'ask: Which state?'],
  ['123 Main Street / Springfield / Illinois / six two seven / oh one', MAIN],
  ['123 Main Street Springfield Illinois / press:62701', MAIN],
  ['123 Main Street Springfield Illinois / 627', 'ask: A zip code has five digits. What is the zip code?'],
  ['123 Main Street Springfield Illinois / press:0', '!person'],
  ['5 minutes down the road', 'no_match'],
  ['I need two tickets', 'no_match'],
]);
table(
  'a British address',
  { type: 'address' },
  [
    ['flat 2, 10 High Street, Stoke on Trent, ST4 1AB', '?10 High Street, Flat 2, Stoke on Trent, ST4 1AB'],
    ['221B Baker Street / London / S W one A two A A', '?221B Baker Street, London, SW1A 2AA'],
  ],
  'language: en-GB',
);

it.each(['US', 'CA', 'GB', 'IE', 'AU', 'NZ', 'IN', 'JM'])("a simulated caller's address is whole in %s", (country) => {
  const language = `en-${country}`;
  const listen = listenToSlots({ value: { type: 'address' } }, `language: ${language}`);
  expect(hear(listen, writeAddress(sampleAddress(language))).values).toEqual({ value: sampleAddress(language) });
});

it.each([
  ['Dana Marr, code B472', { name: 'Dana Marr', code: 'B472' }],
  ['Dana Marr, dana at example dot com', { name: 'Dana Marr', email: 'dana@example.com' }],
  ['Dana Marr, 12 Example Street, Springfield, Alabama 11111', { name: 'Dana Marr', home: sampleAddress('en-US') }],
])('asked for a name, "%s" fills another slot too', (text, values) => {
  const slots = {
    name: { type: 'name' },
    code: { type: 'code', pattern: 'A999' },
    email: { type: 'email' },
    home: { type: 'address' },
  };
  expect(hear(listenToSlots(slots), text).values).toEqual(values);
});

readBack(
  'an address',
  { type: 'address' },
  { street: '50 Elk Street', unit: 'Apartment 4', city: 'Dover', region: 'DE', postal_code: '19901' },
  [
    ["yeah that's right", 'yes'],
    ["no that's wrong", 'no'],
    ['no, the zip is 19904', '?50 Elk Street, Apartment 4, Dover, DE 19904'],
    ["no it's 15", '?15 Elk Street, Apartment 4, Dover, DE 19901'],
    ['no, Elm not Elk', '?50 Elm Street, Apartment 4, Dover, DE 19901'],
    ["yes but it's apartment 4B", '?50 Elk Street, Apartment 4B, Dover, DE 19901'],
    ["there's no apartment", '?50 Elk Street, Dover, DE 19901'],
    ['the city is wrong', 'ask: Which city is that in?'],
  ],
);
readBack('a code', { type: 'code', pattern: 'AA9999' }, 'AB1234', [
  ['no, the last digit is 5', '?AB1235'],
  ['no, the second letter is an A', '?AA1234'],
  ['no, D as in dog, not B', '?AD1234'],
  ['no, the last one is wrong', 'no'],
  ["no it's A D", 'partial'],
]);
readBack('digits of any length', { type: 'digits' }, '4412', [
  ['no, 4413', '4413'],
  ['yes 4412', 'yes'],
  ['no, 4412', 'no'],
  ['no the first one is five', '?5412'],
]);
readBack('a phone number', { type: 'phone' }, '+12025550142', [
  ['no the last four are 0143', '?+12025550143'],
  ['no, the area code is 312', '?+13125550142'],
]);
readBack('a name', { type: 'name' }, 'Dana Marr', [
  ['no, the last name is Lee', '?Dana Lee'],
  ['no, D I N A', '?Dina Marr'],
  ["no it's Barr", '?Dana Barr'],
  ['no, with one R', '?Dana Mar'],
]);
readBack('an email address', { type: 'email' }, 'dana@example.com', [
  ['no, D I N A', '?dina@example.com'],
  ['no dot org', '?dana@example.org'],
]);

it('any code is read as it was given, however each character is said', () => {
  const alphabet =
    'alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu'.split(
      ' ',
    );
  const digits = 'zero one two three four five six seven eight nine'.split(' ');
  const letter = fc.constantFrom(...alphabet).chain((word) => {
    const own = word[0].toUpperCase();
    return fc.constantFrom(own, own.toLowerCase(), `${own} as in ${word}`, `${word},`).map((said) => ({ own, said }));
  });
  const digit = fc
    .nat(9)
    .chain((own) => fc.constantFrom(`${own}`, digits[own], own ? `${own}` : 'oh').map((said) => ({ own, said })));
  const listen = listenToSlots({ value: { type: 'code', pattern: 'A9AA99' } });
  const property = fc.property(fc.tuple(letter, digit, letter, letter, digit, digit), (code) => {
    expect(meant(listen, code.map(({ said }) => said).join(' ')).replace('?', '')).toBe(
      code.map(({ own }) => own).join(''),
    );
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
});
