import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { verdictOn } from '../../engine/understanding/verdict.js';
import { gist, hear, listenToMenu, listenToSlots, NOW } from '../support/hearing.js';
import { ScriptedCall } from '../support/scripted-call.js';

const US = 'timezone: America/Los_Angeles\ninterrupts: { agent: { aliases: [operator], to: done } }';
const slot = (field) => listenToSlots({ value: field }, US);
const oneOf = (list: string) => fc.constantFrom(...list.split(' | '));
const digits = (length: number) => fc.stringMatching(new RegExp(`^[1-9][0-9]{${length - 1}}$`));
const joined = (...parts) => fc.tuple(...parts).map((words) => words.join(' '));
const between = (min: number, max: number) => fc.integer({ min, max });

/** For each type, what it listens with and some plain answers. requests.test.ts has the types that are choices. */
const ANSWERS = {
  number: [slot({ type: 'number' }), fc.oneof(between(2, 999).map(String), oneOf('four | a dozen | two and a half'))],
  money: [
    slot({ type: 'money' }),
    fc.oneof(joined(between(2, 999), oneOf('dollars | bucks')), oneOf('$12.50 | a dollar fifty | ninety cents')),
  ],
  date: [
    slot({ type: 'date', range: 'future' }),
    fc.oneof(joined(oneOf('April | July'), between(1, 30)), oneOf('Friday | tomorrow | next Monday | the 20th')),
  ],
  time: [
    slot({ type: 'time' }),
    fc.oneof(joined(between(1, 11), oneOf('am | pm')), oneOf('noon | 14:30 | half past six in the evening')),
  ],
  digits: [slot({ type: 'digits', length: 5 }), digits(5)],
  phone: [slot({ type: 'phone' }), between(10, 99).map((end) => `202 555 01${end}`)],
  code: [slot({ type: 'code', pattern: 'AA999' }), joined(oneOf('bravo kilo | K P | Q Z'), digits(3))],
  name: [slot({ type: 'name' }), joined(oneOf('Dana | Priya | Tomas'), oneOf('Marr | Okafor | Nguyen'))],
  email: [slot({ type: 'email' }), oneOf('dana at example dot com | kim.lee@example.org')],
  address: [slot({ type: 'address' }), joined(between(10, 999), oneOf('Oak Street, Austin, Texas 78701'))],
};

const CONTENT = oneOf('funeral | allergy | surgery | invoice | traffic | divorce | luggage | elephant | plumbing');
const WRAPPERS = {
  negation: oneOf(
    "not _ | it isn't _ | I don't want _ | anything but _ | _ doesn't work | _ is no good | never _ | definitely not _ | I can't do _",
  ),
  bound: oneOf('before _ | after _ | at least _ | more than _ | _ or later | up to _ | no later than _ | _ at most'),
  question: oneOf('why _ | did you say _ | what happens with _ | is it _ | who said _ | do you accept _'),
  condition: oneOf('_ if it is cheap | _ unless it rains | only if it is _'),
  'an unknown word': fc
    .tuple(CONTENT, oneOf('% _ | _ % | _, % | %, _ | _ and the % | my % is _'))
    .map(([word, frame]) => frame.replace('%', word)),
};

describe.each(Object.entries(ANSWERS))('%s', (type, [listen, answers]) => {
  const verdict = (text: string) => verdictOn(listen, { text }, NOW);

  it('takes a plain answer, with or without manners', () => {
    const property = fc.property(answers, oneOf('_ | um, _ | _ please | _, thanks'), (answer, frame) => {
      expect(verdict(frame.replace('_', () => answer)).verdict).toBe(type === 'address' ? 'confirm' : 'match');
    });
    fc.assert(property, { seed: 13, numRuns: 25 });
  });

  it.each(Object.entries(WRAPPERS))('never takes an answer with no question inside %s', (_kind, frames) => {
    const property = fc.property(answers, frames, (answer, frame) => {
      expect(verdict(frame.replace('_', () => answer)).verdict).not.toBe('match');
    });
    fc.assert(property, { seed: 13, numRuns: 30 });
  });

  it.each(['one second, let me check', 'hang on, I need to find my glasses', 'give me two seconds'])(
    'hears "%s" as a check-in',
    (text) => expect(hear(listen, text).kind).toBe('check_in'),
  );
});

function table(title: string, field, rows: Record<string, string>) {
  const listen = slot(field);
  const cases = Object.entries(rows).flatMap(([meant, texts]) => texts.split(' | ').map((text) => [text, meant]));
  describe(title, () => it.each(cases)('%s is %s', (text, meant) => expect(gist(hear(listen, text))).toBe(meant)));
}

table(
  'the words around a day',
  { type: 'date', range: 'future', ask: 'Which day should we tune your piano?' },
  {
    '2026-03-06': [
      "I'd like to come in on Friday if that's possible, thanks | can we do Friday | would Friday work",
      'I need to see the doctor on Friday | I need to check in on Friday | I need an oil change on Friday | can I bring the dog in on Friday | tune the piano on Friday',
      "Friday at 3 pm for four people | hold on, Friday | Thursday, no, Friday | I can't do Thursday, how about Friday",
      'Friday, not Thursday | move it from Thursday to Friday | Thursday is no good, Friday is better',
    ].join(' | '),
    '?2026-03-06': [
      'maybe Friday | I have a funeral on Friday | I have an appointment on Friday | I need a refund for Friday',
      'is Friday available | every Friday | it was Friday | Friday, no | I need to change Friday',
    ].join(' | '),
    'clarify: Not Friday.': "I can't do Friday | I work on Friday | Friday is out | any day except Friday",
    'clarify: Not Friday or Saturday.': 'not Friday or Saturday | Friday and Saturday are out',
    'clarify: Which one, Friday or Saturday?': 'Friday or Saturday | either Friday or maybe Saturday',
    'clarify: What day between June 15 and 20?': 'June 15 to 20 | June 15-20 | between June 15 and 20',
    'clarify: Which day next week?': 'sometime next week',
    'clarify: I need the exact day.': 'sometime after the 20th | by Friday | not before Friday',
    "clarify: I can't answer that here.": 'are you open on Saturday',
    "clarify: I can't promise that, so I need a definite answer.": 'Friday if the doctor is in',
    check_in: 'let me check if Friday works | Friday, wait, let me look',
    '!agent': 'get me an operator today',
  },
);
table(
  'a question that invites a refusal',
  { type: 'date', ask: "Which day can't you make?" },
  {
    '?2026-03-06': "I can't do Friday",
  },
);
table(
  'the words around a time',
  { type: 'time' },
  {
    '15:00': "around 3 pm | I'll take the 3 pm slot | table for 4 at 3 pm | 3 am, sorry, pm | June 15 3 pm",
    '?15:00': 'for 15 | 3 pm my time',
    'clarify: What time between 2 and 4?': 'between 2 and 4 | from 2 to 4',
    'clarify: I need the exact time.': 'anything after 5 pm | for four after 5 pm',
    no_match: '5 people | in 14 days | party of 6 | 2 hours | 2026/04/28',
  },
);
table(
  'the words around a count',
  { type: 'number', ask: 'How many boxes?' },
  {
    4: 'four boxes | four boxes tomorrow at 7 pm | change it from 3 to 4',
    '?4': 'about four | four people | four zebras | room four | me and three friends | two adults and two kids',
    'clarify: I need the exact number.': 'at least four | over four | four or more | four more',
    no_match: 'for tomorrow | 14 days | in 14 days | at 7 pm | August 24, 2026',
  },
);

it('does not drop an unexplained word because another reading lacks it', () => {
  const heard = { text: 'maybe Friday', alternatives: ['Friday'] };
  expect(gist(hear(slot({ type: 'date', range: 'future' }), heard))).toBe('?2026-03-06');
});

it('leaves a volunteered value that is refused or bounded for its own question', () => {
  const listen = listenToSlots({ guests: { type: 'number' }, day: { type: 'date' }, at: { type: 'time' } }, US);
  for (const text of ['four, but not Friday', 'four, after 7 pm', 'four, Friday or Saturday'])
    expect(hear(listen, text).values ?? {}).not.toEqual(expect.objectContaining({ day: expect.anything() }));
  expect(hear(listen, 'four, after 7 pm').values).toEqual({ guests: 4 });
});

it.each(['Thursday, no, Friday at 4 pm', 'Friday at 3 pm, sorry, 4 pm'])('corrects one slot of two: %s', (text) => {
  const meaning = hear(listenToSlots({ day: { type: 'date' }, at: { type: 'time' } }, US), text);
  expect([meaning.values, meaning.unsure]).toEqual([{ day: '2026-03-06', at: '16:00' }, undefined]);
});

describe('a reply to what was no answer', () => {
  const call = (field = '') =>
    new ScriptedCall(`
start: form
states:
  form:
    collect: { day: { type: date, range: future, ask: "Which day would suit you?"${field} } }
    attempts: 2
    on_give_up: stopped
    next: done
  stopped: { end: stopped }
  done: { end: completed }
`);

  it('costs no attempt the first time, and one each time after', () => {
    const one = call().say("I can't do Friday");
    expect([one.saying, one.state.visit.misses]).toEqual(['Not Friday. Which day would suit you?', 0]);
    one.say('not Monday');
    expect([one.saying, one.state.visit.misses]).toEqual(['Not Monday. Which day would suit you?', 1]);
    expect(one.say('not Tuesday').state.outcome).toBe('stopped');
  });

  it('stands in place of the question when it is one, and takes the answer', () => {
    const one = call().say('June 5th or June 6th');
    expect(one.saying).toBe('Which one, June 5th or June 6th?');
    one.say('the 6th');
    expect([one.state.slots.day, one.saying]).toEqual([
      expect.stringMatching(/-06-06$/),
      expect.stringContaining('June 6'),
    ]);
  });

  it('reads back the value that "the second one" picks', () => {
    const one = call().say('June 5th or June 9th').say('the second one');
    expect(one.saying).toMatch(/June 9.*Is that right/);
  });

  it('counts a weekday from the week that was named', () => {
    const day = (one) => Date.parse(one.state.slots.day) / 86_400_000;
    expect(day(call().say('the week after next').say('Thursday')) - day(call().say('Thursday next week'))).toBe(7);
  });

  it('keeps that week through a refusal, and through a correction at the read-back', () => {
    const inThatWeek = (day: string) => call().say('the week after next').say(day).state.slots.day;
    const one = call().say('the week after next').say('not Monday').say('Thursday');
    expect([one.state.slots.day, one.saying]).toEqual([inThatWeek('Thursday'), expect.stringMatching(/Is that right/)]);
    expect(call().say('the week after next').say('Thursday').say('no, Friday').state.slots.day).toBe(
      inThatWeek('Friday'),
    );
  });

  it('lets "this Friday" leave that week', () =>
    expect(call().say('the week after next').say('this Friday').state.slots.day).toBe(
      call().say('Friday').state.slots.day,
    ));

  it('passes over an optional slot at the last attempt', () => {
    const one = call(', required: false').say('not Friday').say('not Monday').say('not Tuesday');
    expect([one.state.outcome, one.state.slots.day]).toEqual(['completed', null]);
  });

  it('quotes nothing of a sensitive answer', () => {
    const one = call(', sensitive: true').say('not Friday');
    expect(one.saying).toBe(`${PHRASES.invalid} Which day would suit you?`);
    expect(JSON.stringify(one.state)).not.toContain('Friday');
  });
});

it.each(['I need to check my order', 'let me check my order'])('hears "%s" at a menu as a request', (text) =>
  expect(gist(hear(listenToMenu({ order: { aliases: ['check my order status'] }, billing: {} }), text))).toMatch(
    /order$/,
  ),
);
