import { describe, expect, test } from 'vitest';
import { PHRASES } from '../../engine/languages/english/speaking/sentences.js';
import { compileText } from '../support/plans.js';
import { ScriptedCall } from '../support/scripted-call.js';

const LINE = `
start: greeting
tools: { save: { http: { method: POST, url: "http://127.0.0.1:1/save" } } }
interrupts:
  goodbye: { key: 9, aliases: [bye], to: done }
  again: { aliases: [say that again], repeat: true }
  hours: { aliases: [opening hours], to: hours, resume: true }
states:
  greeting: { say: Hello., next: notice }
  notice: { say: We have moved., next: menu }
  menu:
    choose: News or network?
    options:
      news: { key: 1, to: briefing, set: { topic: news } }
      network: { key: 2, to: briefing, set: { topic: network } }
      terms: { key: 3, to: intro }
      saving: { key: 4, to: about_to_save }
      secret: { key: 5, if: "visits.menu > 1", to: done }
      form: { key: 6, to: form }
  briefing: { say: "Here is the {{ slots.topic }}.", next: menu }
  intro: { say: Listen closely., next: terms }
  terms: { say: Calls are recorded., barge_in: false, next: menu }
  about_to_save: { say: Saving now., next: save }
  save: { do: save, next: menu, on_failure: menu }
  form:
    fresh: true
    collect:
      code: { type: digits, length: 2, ask: "Code?" }
      note: { type: text, ask: "Note?" }
    next: menu
  hours: { say: We open at nine., next: menu }
  done: { end: completed, say: Bye. }
`;

describe('direct dial', () => {
  test('a key during a Say passes over the rest and answers the next question', () => {
    const call = new ScriptedCall(LINE).press('1');
    expect(call.summary.path).toEqual(['greeting', 'notice', 'menu', 'briefing']);
    expect(call.saying).toBe('Here is the news.');
    expect(call.eventsOf('key_pressed')[0].causal_visit_id).toBe('greeting#1');
  });

  test('words that answer nothing get the question itself, not an apology', () => {
    const call = new ScriptedCall(LINE).say('my purple elephant');
    expect(call.saying).toBe('News or network?');
    expect(call.eventsOf('reprompt')).toEqual([]);
  });

  test('it is dropped across a Do', () => {
    const call = new ScriptedCall(LINE).listen().press('4').press('1').result();
    expect(call.summary.path.slice(-3)).toEqual(['about_to_save', 'save', 'menu']);
    expect(call.saying).toBe('News or network?');
  });

  test('a setting leaks between states: a notice without barge-in finishes', () => {
    const call = new ScriptedCall(LINE).listen().press('3').press('1').press('5');
    expect(call.saying).toBe('Calls are recorded.');
    expect(call.played().stage).toMatchObject({ visit: 'menu#2', bargeIn: true });
  });
});

test('one state entered again plays each time, under a stage of its own', () => {
  const call = new ScriptedCall(LINE).listen().press('1').listen().press('1').listen().press('2').listen();
  expect(call.summary.spoken.filter((text) => text.startsWith('Here'))).toEqual([
    'Here is the news.',
    'Here is the news.',
    'Here is the network.',
  ]);
  const ids = call.eventsOf('stage_started').map(({ stage_id }) => stage_id);
  expect(new Set(ids).size).toBe(ids.length);
});

test('an acknowledgement or a timer that names an old stage is recorded and changes nothing', () => {
  const call = new ScriptedCall(LINE).listen();
  const old = call.stage.id;
  const { stage } = call.press('1');
  call
    .input({ type: 'audio_done', stage: old, how: 'acknowledged', played: [] })
    .input({ type: 'timeout', stage: old, timer: 'no_input' });
  expect(call.stage).toBe(stage);
  expect(call.events.slice(-2)).toMatchObject([{ stale: true }, { stale: true }]);
});

test('an option is there only while its condition holds', () => {
  const call = new ScriptedCall(LINE).listen().press('5');
  expect(call.saying).toContain(PHRASES.wrongKey);
  expect(call.eventsOf('transition_verdict')[0].candidates).toContainEqual({
    name: 'secret',
    to: 'done',
    result: 'not_tried',
  });
  expect(call.press('1').listen().press('5').state.outcome).toBe('completed');
});

describe('the reprompt ladder', () => {
  test('apologises, then leans toward the keypad, then ends politely', () => {
    const call = new ScriptedCall(LINE).silence();
    expect(call.saying).toBe(`${PHRASES.noInput} News or network?`);
    expect(call.say('purple elephant').saying).toContain('For news, press 1.');
    expect(call.silence().stage.after).toBe('hang_up');
    expect(call.state.outcome).toBe('gave_up');
  });

  const AUTHORED = `
start: menu
states:
  menu:
    choose: Pick.
    reprompts: [First., Second.]
    attempts: 4
    on_give_up: help
    options: { stop: { key: 1, to: done }, stay: { key: 2, to: menu } }
  help: { say: Let me help., next: menu }
  done: { end: completed }
`;

  test("uses the author's reprompts in order, staying on the last", () => {
    const call = new ScriptedCall(AUTHORED);
    expect([1, 2, 3, 4].map(() => call.silence().saying)).toEqual(['First.', 'Second.', 'Second.', 'Let me help.']);
  });

  test('a second give-up in a row ends the call, and an answer in between forgives the first', () => {
    const giveUp = (call) => call.silence().silence().silence().silence();
    expect(giveUp(giveUp(new ScriptedCall(AUTHORED))).state.outcome).toBe('gave_up');
    expect(giveUp(giveUp(new ScriptedCall(AUTHORED)).listen().press('2')).saying).toBe('Let me help.');
  });

  test('a check-in taken for silence: "hello?" resets the count', () => {
    const call = new ScriptedCall(LINE).silence().silence().say('hello?').silence().silence();
    expect(call.state.outcome).toBeNull();
  });

  test.each(['hello?', 'say that again', 'work'])('a line that says "%s" for ever is let go', (words) => {
    const call = new ScriptedCall(LINE).listen();
    for (let turn = 0; turn < 20; turn++) call.say(words).listen();
    expect(call.state.outcome).toBe('gave_up');
  });
});

describe('asking back', () => {
  test('one word misheard is asked about, and yes takes it', () => {
    const call = new ScriptedCall(LINE).listen().say('work');
    expect(call.saying).toBe('Did you mean network?');
    expect(call.say('yes').saying).toBe('Here is the network.');
  });

  test.each([
    ['no', `${PHRASES.refused} News or network?`],
    ['no, the news', 'Here is the news.'],
  ])('"%s" does not', (reply, saying) =>
    expect(new ScriptedCall(LINE).listen().say('work').say(reply).saying).toBe(saying),
  );
});

describe('interrupts', () => {
  test('are heard during a Say, and the outcome is fixed on entering the End', () => {
    expect(new ScriptedCall(LINE).say('bye').hangUp().summary).toMatchObject({
      path: ['greeting', 'done'],
      outcome: 'completed',
    });
  });

  test('repeat says the same words in the same visit', () => {
    const call = new ScriptedCall(LINE).listen().press('1').say('say that again');
    expect(call.stage.visit).toBe('briefing#1');
    expect(
      call
        .eventsOf('stage_started')
        .slice(-2)
        .map(({ sentences }) => sentences),
    ).toEqual([['Here is the news.'], ['Here is the news.']]);
  });

  test('resume comes back to the question, keeping what was collected', () => {
    const call = new ScriptedCall(LINE).listen().press('6').press('42').say('opening hours');
    expect(call.saying).toBe('We open at nine.');
    expect(call.played().saying).toBe('Note?');
    expect(call.state.slots.code).toBe('42');
  });

  test('resume comes back to a read-back, and does not ask again for what was skipped', () => {
    const flow = `
start: form
interrupts: { hours: { aliases: [opening hours], to: hours, resume: true } }
states:
  form:
    collect:
      extension: { type: digits, required: false, ask: "Extension?" }
      code: { type: digits, length: 2, confirm: true, ask: "Code?" }
    next: done
  hours: { say: We open at nine. }
  done: { end: completed }
`;
    const call = new ScriptedCall(flow).listen().press('#').press('42').say('opening hours');
    expect(call.state.slots.code).toBeNull();
    expect(call.played().saying).toBe('I heard 4 2. Is that right?');
    expect(call.say('yes').state).toMatchObject({ outcome: 'completed', slots: { code: '42' } });
  });
});

describe('lists made at run time', () => {
  const LIST = `
start: pick
slots: { things: { input: true } }
states:
  pick:
    choose: Which?
    from: slots.things
    label: "{{ item.name }}"
    into: thing
    page_size: 2
    next: done
    on_empty: none
  none: { end: empty }
  done: { end: completed, say: "You chose {{ slots.thing.name }}." }
`;
  const things = ['sink', 'heater', 'door'].map((name) => ({ name }));

  test('are read a page at a time, with keys that count from 1 on each', () => {
    const call = new ScriptedCall(LIST, { slots: { things } });
    expect(call.saying).toBe(`Which? For sink, press 1. For heater, press 2. ${PHRASES.more}`);
    expect(call.press('#').press('1').saying).toBe('You chose door.');
  });

  test('can be chosen by description, on any page', () => {
    expect(new ScriptedCall(LIST, { slots: { things } }).say('the door one').state.slots.thing).toEqual({
      name: 'door',
    });
  });

  test('an empty one takes on_empty', () =>
    expect(new ScriptedCall(LIST, { slots: { things: [] } }).state.outcome).toBe('empty'));
});

describe('the model fallback', () => {
  const FALLBACK = LINE.replace('choose: News or network?', 'choose: News or network?\n    fallback: model');
  const asked = () => new ScriptedCall(FALLBACK).listen().say('my purple elephant');

  test('is not asked when matching decides', () => {
    expect(new ScriptedCall(FALLBACK).listen().say('news').listen().press('8').state.jobCount).toBe(0);
  });

  test('may pick an option', () =>
    expect(asked().result({ status: 'ok', value: { option: 'news' } }).saying).toBe('Here is the news.'));

  test.each([{ option: 'secret' }, { option: 'done' }, 'Say this instead.'])('may not pick %j', (value) => {
    expect(asked().result({ status: 'ok', value }).stage).toMatchObject({ visit: 'menu#1', after: 'listen' });
  });

  test("when it fails, the call goes on by keypad, with the provider's error in the trace", () => {
    const call = asked().result({ status: 'failed', message: 'API key not valid' });
    expect(call.saying).toContain(PHRASES.useKeypad);
    expect(call.eventsOf('warning')).toMatchObject([{ code: 'model_degraded', message: 'API key not valid' }]);
  });

  test('a key overtakes it, and its verdict then changes nothing', () => {
    expect(
      asked()
        .press('2')
        .result({ status: 'ok', value: { option: 'news' } }).saying,
    ).toBe('Here is the network.');
  });
});

describe('odd menus', () => {
  const menu = (keys) => `
start: menu
states:
  menu: { choose: Which?, ${keys} }
  done: { end: completed, say: "That is {{ 0.1 + 0.2 }}." }
`;

  test('an option named by a digit is picked by that key, and a sum is said without its binary tail', () => {
    expect(new ScriptedCall(menu('options: { 1: { to: done } }')).listen().press('1').saying).toBe('That is 0.3.');
  });

  test('a menu with nothing to offer gives up once, and then ends the call', () => {
    const call = new ScriptedCall(menu('on_give_up: menu, options: { never: { if: "false", to: done } }'));
    expect(call.state).toMatchObject({ outcome: 'gave_up', visits: { menu: 2 } });
  });

  test('a list whose label is not a template is warned of, and a list under "to" is told how to branch', () => {
    const messagesOf = (keys) =>
      compileText(`riff: 1\nname: odd${menu(keys)}`)
        .problems.map(({ message }) => message)
        .join();
    expect(messagesOf('from: "[1]", into: n, label: name, next: done')).toContain('Every item would be called "name"');
    expect(messagesOf('options: { a: { to: [{ to: done }] } }')).toContain('To branch');
  });
});
