import { describe, expect, it } from 'vitest';
import { gist, hear, listenToSlots } from '../support/hearing.js';

const US = 'timezone: America/Los_Angeles';

function answers(type: string | object, ask: string, rows: Record<string, string>) {
  const listen = listenToSlots({ value: { ...(typeof type === 'string' ? { type } : type), ask } }, US);
  const cases = Object.entries(rows).flatMap(([meant, texts]) => texts.split(' | ').map((text) => [text, meant]));
  describe(ask, () => it.each(cases)('%s is %s', (text, meant) => expect(gist(hear(listen, text))).toBe(meant)));
}

answers('number', 'How many nights will you stay?', {
  6: "six | six whole nights | we'll keep it for six nights",
  '?6': 'at six | in six days | night six | six tickets | six dollars | five nights plus one | six?',
  'clarify: I need the exact number.': 'six more nights | another six',
  no_match: 'six guests | there are six of us | a party of six | just me',
});
answers('number', 'How many players?', {
  6: 'six players | six of us | six people',
  '?6': 'six visitors | six seats | six items',
  1: 'just the one',
});
answers('number', 'How many guests for the two nights?', {
  6: "six adults | six seats | a table for six people please | there'll be six of us tomorrow at 7 pm",
  '?6': 'my room is six',
  no_match: 'two nights',
});
answers('number', 'How many rooms?', { 2: 'two rooms', '?2': 'two people | a room for two' });
answers('number', 'How many more bags?', { '?2': 'two more' });
answers('number', 'Which floor are you on?', { 9: "I'm on nine" });
answers('money', 'How much will you pay?', {
  75: 'seventy five today | the whole 75 | a payment of 75 dollars | 75 towards my bill | can I pay 75? | make a 75 dollar payment',
  '?75': [
    'my order number is 75 | my account is 75 | I need 75 dollars | 75 on Friday | 75 dollars tonight',
    "I'll pay at 75 | 75? | seventy plus five",
  ].join(' | '),
  'clarify: I need the exact amount.': '75 dollars less | an extra 75',
});
answers('money', 'How much will you withdraw?', { 75: 'I need 75 dollars', '?75': 'I want to deposit 75' });
answers({ type: 'digits', length: 5 }, 'What is your order number?', {
  70318: 'my order number is 70318 | the number is 70318 | not 70319, 70318 | not 70319 70318',
  '?70318': 'my account number is 70318 | my mobile is 70318 | my ticket is 70318 | 70318?',
});
answers({ type: 'digits', length: 3 }, 'What is the code?', {
  905: 'not nine five five, nine oh five',
  'clarify: Not 905, 217.': 'not 905, 217',
});
answers({ type: 'code', pattern: 'AA999' }, 'What is the reference?', { QZ418: 'not QZ419, QZ418' });
answers('phone', 'Which phone number is on your account?', {
  '+12025550143': 'my mobile number is 202 555 0143 | not 202 555 0134, 202 555 0143',
  '?+12025550143': 'my account number is 202 555 0143',
});
answers('time', 'What time would you like your appointment?', {
  '16:00': 'an appointment at 4 pm | how about 4 pm?',
  '?16:00': 'my appointment is at 4 pm | the visit is at 4 pm | 4 pm?',
});
answers('time', 'What time is your appointment?', { '16:00': 'my appointment is at 4 pm' });
answers({ type: 'date', range: 'future' }, 'Which day?', {
  '2026-03-04': 'today is fine | today please',
  '?2026-03-04': "we're fine for today | bye for today | have a nice day today",
  '2026-03-06': 'Friday if you have anything | is Friday okay?',
  '?2026-03-06':
    "um, Friday? | that's it for Friday | my booking is on Friday | see you Friday | I am calling today for a Friday visit",
  '2026-04-04': 'Holy Saturday',
  no_match: 'that will be all for today | thanks for your help today | the day after',
});

describe('an answer that names its slot', () => {
  const day = (ask: string) => ({ type: 'date', range: 'future', ask });
  const kennel = listenToSlots(
    { first: day('When will you bring the dog?'), last: day('When will you collect it?') },
    US,
  );
  const count = (ask: string) => ({ type: 'number', ask });
  const party = listenToSlots({ adults: count('How many adults?'), children: count('How many children?') }, US);

  it.each([
    [kennel, "I'll collect it on Sunday", { last: '2026-03-08' }],
    [kennel, 'bring the dog on Friday', { first: '2026-03-06' }],
    [kennel, 'collect on Sunday, bring on Friday', { first: '2026-03-06', last: '2026-03-08' }],
    [kennel, 'Friday to bring and Sunday to collect', { first: '2026-03-06', last: '2026-03-08' }],
    [party, 'three children', { children: 3 }],
    [party, 'three kids and two adults', { adults: 2, children: 3 }],
    [party, '2 adults 3 children', { adults: 2, children: 3 }],
  ])('fills that slot: %#', (listen, text, values) => {
    const meaning = hear(listen, text);
    expect([meaning.values, meaning.unsure]).toEqual([values, undefined]);
  });

  it('does not give a number to the label after it when labels come first', () =>
    expect(hear(party, 'adults 2 children 3').values.adults).toBe(2));

  it('takes no day that is refused', () => expect(hear(kennel, "I can't collect it on Sunday").values).toBeUndefined());
});
