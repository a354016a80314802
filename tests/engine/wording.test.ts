import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { knownSpeech } from '../../engine/analysis/known-speech.js';
import { english } from '../../engine/languages/english/speaking/index.js';
import { digestOf } from '../../engine/protocol/digest.js';
import { fold } from '../../engine/protocol/fold.js';
import { initialState, planOf, step } from '../../engine/step.js';
import { differenceInSpeech, refold, rehear } from '../../postflow/replay/rehear.js';
import { converse, playbookOf, STAY } from '../support/conversations.js';
import { flowOf, ScriptedCall } from '../support/scripted-call.js';

const FLOW = readFileSync('tests/histories/wording/flow.yaml', 'utf8');
/** The simulator of 533e051 made this call, with the steps below. */
const released = JSON.parse(readFileSync('tests/histories/wording/533e051.json', 'utf8'));
const STEPS = [
  ...['say:purple monkey', 'silence', 'press:1'],
  ...['say:four four one two', 'say:yes', 'say:Friday', 'say:yes'],
  ...['silence', 'say:what do you have', 'say:rye'],
];
const makeCall = (flow = FLOW) =>
  converse(flow, STEPS, { verdicts: [STAY, { ...STAY, slots: { loaf: 'rye' } }], tookMs: 4500 });

const original = { ...english };
afterEach(() => Object.assign(english, original));

/** Gives every built-in sentence a second one, and every kind of value other words. */
function reword() {
  const each = (table, change) => Object.fromEntries(Object.entries(table).map(([name, one]) => [name, change(one)]));
  const { fixed, filled, list, date, spelled, amountsIn, digits, yesNo } = original;
  Object.assign(english, {
    fixed: each(fixed, (text) => `Well now. ${text.toUpperCase()}`),
    filled: each(filled, (words) => (values) => `Well now. ${words(values).toUpperCase()}`),
    ...each(
      { list, date, spelled, digits, yesNo },
      (words) =>
        (...values) =>
          `${words(...values)} indeed`,
    ),
    amountsIn: (text) => amountsIn(text).replace('ready', 'all ready'),
  });
}

function statesOf({ start, journal }) {
  let state = initialState(start);
  return journal.map((input) => {
    state = step(planOf(start), state, input).state;
    return state;
  });
}

const wordsIn = (events) => events.flatMap((event) => event.sentences ?? []);
const playedIn = (events) => events.flatMap((event) => event.played ?? []).map(({ text }) => text);

test('callers hear what they heard from the first release', async () => {
  expect((await makeCall()).spoken).toEqual(playedIn(released.events));
  expect(wordsIn(fold(released.record).events)).toEqual(wordsIn(released.events));
});

describe.for([
  ['this release', makeCall],
  ['533e051', async () => released],
])('once every built-in sentence is reworded, a call of %s', ([_release, recorded]) => {
  test('goes through the same states, in other words', async () => {
    const { record, events } = await recorded();
    const states = statesOf(record);
    reword();
    expect(statesOf(record)).toEqual(states);
    expect(statesOf(record).map(digestOf)).toEqual(states.map(digestOf));
    expect(wordsIn(fold(record).events)).toContain("SORRY, I DIDN'T CATCH THAT.");
    expect(wordsIn(events)).toContain("Sorry, I didn't catch that.");
  });

  test('replays with no difference, from its archive and from its history', async () => {
    const { record, events } = await recorded();
    reword();
    // The first release's traces tell a value only by its words.
    if (record === released.record) Object.assign(english, original, { fixed: english.fixed, filled: english.filled });
    expect(refold(record, events)).toBeUndefined();
    expect(rehear(record, events, planOf(record.start))).toBeUndefined();
    expect(differenceInSpeech(record, fold(record).events)).toBeUndefined();
  });

  test.for([
    ['an author rewords a prompt', 'Your code?', 'Which code?'],
    ['a built-in sentence has another value', '"label":"day"', '"label":"date"'],
  ])('still differs where %s', async ([_change, from, to]) => {
    const { record, events } = await recorded();
    const changed = { ...record, start: JSON.parse(JSON.stringify(record.start).replaceAll(from, to)) };
    Object.assign(english, { fixed: { ...original.fixed, noMatch: 'Come again?' } });
    for (const difference of [refold(changed, events), differenceInSpeech(changed, fold(changed).events)])
      expect(difference?.now.join()).toMatch(/Which code|Date: /);
  });
});

test('the digests that a gateway recorded are reached under other words', async () => {
  const { record } = await makeCall();
  reword();
  expect(statesOf(record).map(digestOf)).toEqual(record.journal.map(({ reached }) => reached));
});

test('reworded hold lines stay out of the memory of models, and a reworded apology is not put again', async () => {
  reword();
  const call = await makeCall();
  expect(call.spoken).toContain('ONE MOMENT, PLEASE.');
  expect(JSON.stringify([call.talked, call.directed].flat().map(({ messages }) => messages))).not.toMatch(
    /MOMENT|WORKING/,
  );
  const silent = await converse(FLOW.replace('start: menu', 'start: chat'), ['silence', 'say:hello?']);
  expect(silent.spoken.slice(0, 7)).toEqual([
    'Reply 1?',
    ...['Well now.', "SORRY, I DIDN'T HEAR ANYTHING.", 'Reply 1?'],
    ...['Well now.', "YES, I'M HERE.", 'Reply 1?'],
  ]);
});

test('pre-flow renders the words that the line will play', async () => {
  reword();
  const { plan, spoken } = await makeCall();
  const rendered = knownSpeech(plan).sentences.map(({ text }) => text);
  expect(rendered).toEqual(expect.arrayContaining(spoken.slice(0, spoken.indexOf('Your code?'))));
  expect(rendered).toContain('FOR ORDER, PRESS 1.');
});

test.for([
  ['{{ slots.days }}', 'Friday and Monday'],
  ['{% set both %}{{ slots.days }}{% endset %}{{ both | upper }}', 'FRIDAY AND MONDAY'],
  ['{% macro on(days) %}On {{ days }}{% endmacro %}{{ on(slots.days) }}', 'On Friday and Monday'],
  ['{{ slots.odd }} {{ slots.days | first }}', 'a\uE000b Friday'],
  ['{{ slots.nothing }}', 'Bye.'],
])('the values of %s are said as %s', ([say, words]) => {
  const slots = { days: { initial: ['Friday', 'Monday'] }, odd: { initial: 'a\uE000b' }, nothing: { initial: [] } };
  const states = { first: { say, next: 'last' }, last: { say: 'Bye.', end: 'done' } };
  const plan = flowOf(`start: first\nslots: ${JSON.stringify(slots)}\nstates: ${JSON.stringify(states)}`);
  expect(new ScriptedCall(plan).saying).toBe(words);
});

test.for([
  ['printing a value twice', '{{ slots.long }} {{ slots.long }}'],
  ['a loop', '{% for _ in range(1000) %}{{ slots.short }} {% endfor %}'],
])('speech that %s makes too long is an error of the flow, and is not said', ([_how, say]) => {
  const slots = { long: { initial: 'word '.repeat(8000) }, short: { initial: 'word '.repeat(20) } };
  const states = { first: { say, next: 'last' }, last: { end: 'done' } };
  const call = new ScriptedCall(
    flowOf(`start: first\nslots: ${JSON.stringify(slots)}\nstates: ${JSON.stringify(states)}`),
  );
  expect(call.state.explanation).toContain('it makes more than 65536 characters');
  expect(call.saying).toMatch(/^Sorry, something went wrong/);
});

test('the Talker speaks in place of a fixed line that fails after a value and has no words of its own', async () => {
  const flow = playbookOf(`
  - { id: ask, slots: { name: {} }, advance_when: [{ when: named, to: main.greet }] }
  - { id: greet, say_verbatim: "{{ slots.name }}{{ 1 + none }}" }`);
  const { spoken } = await converse(flow, ['say:Dana'], {
    verdicts: [{ slots: { name: 'Dana' }, advance: 'main.greet' }],
  });
  expect(spoken.slice(0, 2)).toEqual(['Reply 1?', 'Reply 2?']);
});

test('workflows load how languages are spoken, and nothing of the matcher', () => {
  const loaded = new Set(['workflows/index.ts']);
  for (const file of loaded)
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?!type )[^;]*?'(\.[^']+)\.js';/gm))
      if (existsSync(join(dirname(file), `${path}.ts`))) loaded.add(join(dirname(file), `${path}.ts`));
  expect(loaded).toContain('engine/languages/english/speaking/index.ts');
  expect([...loaded].filter((file) => file.includes('understanding'))).toEqual([]);
});
