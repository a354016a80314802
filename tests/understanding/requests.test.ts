import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gist, hear, listenToMenu, listenToSlots } from '../support/hearing.js';
import { ScriptedCall } from '../support/scripted-call.js';

const TOP = 'interrupts: { person: { key: 0, aliases: [operator, agent], to: done } }';
const actions = listenToMenu({ book: { key: 1 }, cancel: { key: 2 }, pay: { key: 3 } }, TOP);
const topics = listenToMenu(
  { billing: { aliases: ['bill'] }, hours: {}, orders: {}, support: { aliases: ['internet'] }, refund: {} },
  TOP,
);
const examples = listenToMenu({
  close: { examples: ['close my account', 'shut my account down', 'I am leaving this bank'] },
  balance: { examples: ['what is my balance', 'how much money do I have', 'tell me my balance'] },
  cards: { examples: ['order a new card', 'send me a replacement card', 'my card is worn out'] },
});
const size = listenToSlots({ size: { type: 'enum', values: ['small', 'large'], ask: 'What size of pizza?' } }, TOP);
const asking = (ask) => listenToSlots({ answer: { type: 'yes_no', ask } }, TOP);
const offer = asking('Shall I book it?');

/** Each row is a meaning and the answers that have it, with ` | ` between them. */
function table(title, listen, rows) {
  const cases = rows.flatMap(([meant, texts]) => texts.split(/\s+\|\s+/).map((text) => [text, meant]));
  describe(title, () => it.each(cases)('%s is %s', (text, meant) => expect(gist(hear(listen, text))).toBe(meant)));
}

const REFUSED = 'clarify: Okay, not that.';
const PLAINLY = 'clarify: I need a plain yes or no for this one.';

table('a menu of things to do', actions, [
  [
    'cancel',
    `I'd like to cancel please | something came up so I need to cancel | I have to cancel, I'm sick | cancel my booking
    | I was wondering if I could cancel | please cancel the order I placed yesterday | I need it cancelled
    | I booked last week and I need to cancel | hello this is Dana Marr and I'd like to cancel`,
  ],
  ['pay', "pay my bill | pay rent | I'd like to pay my water bill | can I pay by card"],
  ['book', 'I want to make a booking | book me in for Tuesday | book for later today'],
  [
    '?cancel',
    `what happens if I cancel | I might cancel later | is there a fee to cancel | what's your cancellation policy
    | cancelled | my wife wants to cancel | cancel, but not today | I was going to cancel | how late can I cancel`,
  ],
  ['?pay', "I already paid | do I have to pay | I can't pay | I'll pay tomorrow | pay attention"],
  ['?book', "I read a good book | if it's free, book it | I want to change my booking"],
  ['?book|cancel', 'book or cancel'],
  ['?cancel|!person', 'cancel and then an operator'],
  [REFUSED, "don't cancel | I don't need an operator"],
  [
    '!person',
    'let me speak with an agent please | I already paid, get me an operator | is there an operator available',
  ],
  ['?!person', 'the operator told me to call | I spoke to an agent yesterday | are you a real person'],
  ['check_in', 'hold on, let me find my book | one second, let me check | cancel, no wait'],
  ['no_match', 'at two | my wife said not to book'],
]);

table('a menu of topics', topics, [
  ['billing', "why is my bill so high | I don't understand my bill | I need to dispute a charge on my bill"],
  ['hours', 'what are your opening hours on Saturday'],
  ['orders', 'where is my order | my order never arrived | I need to check my order'],
  ['check_in', 'hang on, let me check my order | I need to check my calendar'],
  ['support', 'my internet keeps dropping | I have no internet'],
  ['?billing', 'what does billing do | I work in billing | my bill is fine | billing told me to call | this is Bill'],
  ['?refund', 'I already got a refund | my wife wants a refund | would I get a refund'],
]);

table('a menu of examples', examples, [
  ['close', 'please shut down my account | how do I shut my account'],
  ['balance', 'how much money is there'],
  ['?close', 'what happens if I shut my account | I might shut my account | my son wants to shut my account down'],
  ['?cards|balance', 'send me a new replacement card and tell me how much money I have'],
]);

table('an enum slot', size, [
  ['large', "I'll have a large | large pizza | large is fine | not small, large"],
  ['?large', 'an extra large | large is too big | I had large last time | my wife wants large'],
  [REFUSED, 'not large'],
]);

table('a yes or no slot', offer, [
  ['true', 'yes, please book it for me | book it | yes if you could | let me see, yes | sure, that would be handy'],
  ['false', "I'm fine thanks | don't book it | not today | no thanks, I'll call back later"],
  ['?true', 'right, fifteen | yes, tomorrow | yes for my wife | okay I see | she said yes'],
  ['?false', "no, book it | I'm good"],
  [PLAINLY, "yes, but not today | yes if it's free | yes, how much is it | yes, the other one | no, unless it's free"],
  ['check_in', 'okay wait | yes, hold on | sure, one second, let me check'],
  ['no_match', 'is that okay | did I say yes'],
]);

table('a question that offers to cancel', asking('Do you want to cancel your visit?'), [
  ['true', 'yes, cancel it | cancel it'],
  ['false', "no, don't cancel"],
]);

table(
  'a menu whose options say what they act on',
  listenToMenu(
    {
      book: { key: 1, aliases: ['schedule'], examples: ['make a reservation', 'I need a haircut'] },
      reschedule: { key: 2, examples: ['change my reservation'] },
      cancel: { key: 3, aliases: ['cancel my reservation'] },
      pay: { key: 4, aliases: ['make a payment'], examples: ['settle my invoice'] },
      fault: { key: 5, examples: ['my internet is down', 'the router is off', 'no signal'] },
      end_plan: { key: 6, aliases: ['disconnect'], examples: ['shut off my broadband', 'we are moving out'] },
    },
    'interrupts: { person: { examples: [speak to someone], to: done } }',
  ),
  [
    ['book', 'I need a reservation | book a table | book my son in'],
    ['reschedule', 're schedule | I have to change my reservation'],
    ['cancel', "cancel my session | cancel my wife's reservation for Friday"],
    ['fault', 'our internet went down | the internet is broken | there is no signal at home'],
    ['end_plan', "turn off my broadband | I'm moving out next week | the last one"],
    ['!person', 'I want to talk to somebody'],
    ['?end_plan', "restart my broadband | turn my broadband back on | I need broadband | we're moving in"],
    ['?end_plan', 'they shut off my broadband | stop the disconnect | my broadband stinks'],
    ['?pay', 'reverse a payment | my payment vanished | a payment holiday | I want a payment plan'],
    ['?cancel', 'cancel my parcel | cancel the reservation alerts | cancel my magazine | cancel that'],
    ['?book', 'I want to book a limousine'],
    ['?reschedule', 'change my password'],
    ['?fault', 'my internet is not down | the router is back on | my internet is fine'],
  ],
);

table(
  'a menu whose verbs are nouns too',
  listenToMenu({
    return_item: { examples: ['return an item', 'send it back'] },
    refill: { examples: ['refill my prescription'] },
    track: { examples: ['where is my parcel'] },
  }),
  [
    ['return_item', "I'd like to return a kettle"],
    ['track', "my parcel hasn't arrived"],
    ['?return_item', 'return my call'],
    ['?refill', 'stop my refills'],
    ['?track', 'my parcel is wet'],
  ],
);

table(
  'interrupts with everyday words',
  listenToMenu(
    { hours: {} },
    'interrupts: { person: { examples: [speak to someone], to: done }, again: { aliases: [repeat], repeat: true } }',
  ),
  [
    ['!again', 'could you repeat the options | repeat that please'],
    ['?!again', 'repeat prescription'],
    ['?!person', "I'm a person | somebody will call you"],
  ],
);

table(
  'an enum whose values are everyday words',
  listenToSlots({
    by: { type: 'enum', values: ['bike', 'truck', 'post', 'office'], ask: 'Which would you like?' },
  }),
  [
    ['truck', "I'll have a truck | can I have the truck | I need to rent a truck | truck's fine ta"],
    ['?truck', "I have a truck | I've got a truck | I need to return the truck"],
    ['?bike', 'I need a new bike'],
    ['?post', 'post my letter'],
    ['?office', "I have to ring the office | I'm at the office"],
  ],
);

table(
  'a question about what the caller has',
  listenToSlots({ pet: { type: 'enum', values: ['cat', 'dog'], ask: 'Which pet do you have?' } }),
  [['dog', "I have a dog | we've got a dog"]],
);

table('an offer to take something away', asking('Shall I release your table?'), [
  ['true', "yes, release my table | release it | yes, I'm afraid so | you can | go on then"],
  ['false', 'keep it | okay, keep the table | no, I want to keep it | no, I need my table'],
  [
    '?true',
    "okay, I'll take the table | yes, I want it | sure, we'll be there | okay sorry | you said yes | you mean yes",
  ],
  ['no_match', 'yes, keep it | did you say yes | sorry, did you say yes | have I said yes | am I right'],
]);

table('an offer of something more', asking('Would you like a warranty?'), [
  ['true', "yes, I'll take the warranty | yes, I want it | might as well | please | yes, that's okay | that's fine"],
  ['false', "no ta | no, that's okay"],
  ['?true', "yeah, I have a warranty | okay, I've got one"],
  ['?false', "that's okay thanks | it's alright | you're fine"],
]);

table('an offer to end something', asking('Do you want to cancel your plan?'), [
  ['true', 'yes, end it | yes, I want it cancelled'],
  ['?true', 'yes, continue my plan'],
]);
table('an offer to move something', asking('Shall I move it to Friday?'), [['true', "yes, I'll be there"]]);
table('a request for leave', asking('May I send you a text?'), [['true', "that's okay | send it"]]);
table('a question that offers nothing', asking('Do you have a warranty?'), [['true', 'yes, I have a warranty']]);
table('a question about a plan', asking('Is that okay?'), [['true', "that's okay thanks | it's fine"]]);
table('a question about the past', asking('Have you stayed with us before?'), [
  ['true', 'yes, a few times | yeah, last year | I have stayed there before'],
  ['false', "no, it's my first time"],
]);

it('puts the question itself again after a doubtful yes, and never stores one', () => {
  const call = new ScriptedCall(`start: ask
states:
  ask: { collect: { drop: { type: yes_no, ask: Shall I cancel your visit? } }, next: done }
  done: { end: completed }`);
  for (const words of ["okay, I'll be there", 'yes, I need the visit']) {
    expect(call.listen().say(words).saying).toBe(
      'Just to be sure, I need a plain yes or no. Shall I cancel your visit?',
    );
    expect(call.state.slots.drop ?? null).toBeNull();
  }
  expect(call.listen().say('no').state).toMatchObject({ outcome: 'completed', slots: { drop: false } });
});

describe('a read-back', () => {
  const heard = (field, words) =>
    new ScriptedCall(`start: ask
states:
  ask: { collect: { value: { ask: Well?, confirm: true, ${field} } }, next: done }
  done: { end: completed }`)
      .listen()
      .say(words)
      .listen();

  it.each(['yes, fifty', 'yes, five zero', 'fifty', "right, that's it"])('takes "%s" for a yes', (words) =>
    expect(heard('type: number', 'fifty').say(words).state).toMatchObject({
      outcome: 'completed',
      slots: { value: 50 },
    }),
  );

  it.each([
    ['right, fifteen', 'I heard 15. Is that right?'],
    ['no, -5', 'I heard -5. Is that right?'],
    ['no, fifty', "Okay, let's try again. Well?"],
    ['yes, but not today', 'I need a plain yes or no for this one. I heard 50. Is that right?'],
    ['maybe fifty', 'I need a plain yes or no for this one. I heard 50. Is that right?'],
  ])('answers "%s" with "%s"', (words, reply) => expect(heard('type: number', 'fifty').say(words).saying).toBe(reply));

  it('takes part of what was read for a yes, but not part of a number', () => {
    expect(heard('type: date, range: future', 'March 19th').say('yes, Friday').state.outcome).toBe('completed');
    expect(heard('type: time', '7:30 pm').say('right, seven').saying).toBe('I heard 7 PM. Is that right?');
  });

  it('keeps the leading zero of a correction', () =>
    expect(heard('type: digits, length: 3', '5 5 5').say('no, oh two one').state.slots.value).toBe('021'));

  it('tells a repeated secret from a corrected one', () => {
    const pin = () => heard('type: digits, length: 4, sensitive: true', '1 2 3 4');
    const outcomes = ['yes, 1 2 3 4', 'yes, 1 2 3 5', 'no, 1 2 3 4'].map((words) => pin().say(words).state.outcome);
    expect(outcomes).toEqual(['completed', null, null]);
  });
});

describe('any valid answer', () => {
  const item = (label, at) => ({
    name: `#${at + 1}`,
    key: `${at + 1}`,
    position: at + 1,
    aliases: [label],
    examples: [],
  });
  const list = (...labels) => ({ ...actions, expect: { kind: 'option', options: labels.map(item) } });
  const answers = fc.constantFrom(
    ...[
      [actions, ['book', 'cancel', 'pay my bill', 'option two', 'an operator']],
      [topics, ['billing', 'support', 'a refund']],
      [size, ['small', 'the large one']],
      [list('Tuesday at 9 AM', 'Thursday at 2 PM'), ['Thursday', 'two o’clock', 'Tuesday morning', 'the second one']],
      [list('Broken heater', 'Leaking tap'), ['the heater one', 'leaking tap']],
      [offer, ['yes', 'sure', "that's right"]],
      [{ ...actions, expect: { kind: 'yes_no', otherwise: { kind: 'nothing' } } }, ['yes', 'correct', 'okay']],
    ].flatMap(([listen, texts]) => texts.map((text) => ({ listen, text }))),
  );
  const manners = fc.tuple(
    fc.constantFrom('', 'um, ', 'well ', 'oh '),
    fc.constantFrom('', '.', ' please', ', thanks'),
  );
  const unknown = fc.constantFrom('zebra', 'granite', 'trombone', 'marmalade');
  const wrappers = fc.oneof(
    fc.constantFrom(
      ...['not _', 'anything but _', "I don't want _", '_, but not yet', '_ if it is free', 'unless it rains, _'],
      ...[
        'what happens if I say _',
        'why would I say _',
        'should I say _',
        'is it _',
        'maybe _',
        '_ or not',
        'at least _',
        'more than _',
      ],
      ...['my wife said _', 'last week I said _', 'they told me to say _'],
    ),
    unknown.chain((word) => fc.constantFrom(`${word} _`, `_ ${word}`, `_, ${word}`)),
  );
  const isTaken = (listen, text) => /^(?!\?|clarify|no_match|check_in|no$|false$)/.test(gist(hear(listen, text)));
  const SEEDED = { seed: 13, numRuns: 800 };

  it('is taken at once, whatever manners surround it', () =>
    fc.assert(
      fc.property(answers, manners, ({ listen, text }, [before, after]) => isTaken(listen, before + text + after)),
      { ...SEEDED, numRuns: 200 },
    ));

  it('is never taken inside a negation, a bound, a condition, a question, a report or an unknown word', () =>
    fc.assert(
      fc.property(answers, wrappers, manners, ({ listen, text }, wrapper, [before, after]) => {
        const words = before + wrapper.replace('_', text) + after;
        expect(isTaken(listen, words), words).toBe(false);
      }),
      SEEDED,
    ));
});

it('counts "the second one" among the enum values that it asked about', () => {
  const call = new ScriptedCall(`start: ask
states:
  ask: { collect: { size: { type: enum, values: [small, medium, large], ask: Well? } }, next: done }
  done: { end: completed }`);
  expect(call.listen().say('small or large').saying).toBe('Which one, small or large?');
  expect(call.listen().say('the second one').saying).toBe('I heard large. Is that right?');
});
