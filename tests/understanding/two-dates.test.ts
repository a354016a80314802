import { describe, expect, it } from 'vitest';
import { gist, hear, listenToSlots } from '../support/hearing.js';
import { ScriptedCall } from '../support/scripted-call.js';

const form = (fields: Record<string, object>) =>
  new ScriptedCall(`
start: form
states:
  form: { collect: ${JSON.stringify(fields)}, next: done }
  done: { end: completed }
`);
const day = (ask: string, range = 'future') => ({ type: 'date', range, ask });
const isReadBack = (call) => /Is that right/.test(call.saying);

describe('the second date of a Collect', () => {
  // A Monday.
  const stay = () =>
    form({ arrive: day('When do you arrive?'), leave: day('When do you leave?') }).say('May 20th 2041');

  it.each([
    ['the 24th', '2041-05-24'],
    ['the 2nd', '2041-06-02'],
    ['Thursday', '2041-05-23'],
    ['Monday', '2041-05-20'],
    ['June 3rd', '2041-06-03'],
    ['the next day', '2041-05-21'],
    ['ten days later', '2041-05-30'],
    ['the Monday after', '2041-05-27'],
    ['the following Friday', '2041-05-24'],
  ])('reads "%s" after the first, and reads it back', (text, date) => {
    const call = stay().say(text);
    expect([call.state.slots.leave, isReadBack(call)]).toEqual([date, true]);
  });

  it('reads a correction after the first too', () =>
    expect(stay().say('Thursday').say('no, Friday').state.slots.leave).toBe('2041-05-24'));

  it('takes at once what is the same from either day', () =>
    expect(stay().say('May 24th 2041').state.outcome).toBe('completed'));

  it.each([
    ['May 20th 2041', false],
    ['May 27th 2041', true],
  ])('was given first, and is read back only if the first then falls after it: %s', (text, asked) => {
    const call = form({ arrive: day('When do you arrive?'), leave: day('When do you leave?') });
    call.say('I leave on May 24th 2041').say(text);
    expect([call.state.slots.leave, isReadBack(call)]).toEqual(['2041-05-24', asked]);
  });

  it('does not count from a date of birth', () => {
    const visit = day('Which day?');
    const call = form({ born: day('When were you born?', 'past'), visit })
      .say('May 20th 1971')
      .say('the following Friday');
    expect(call.state.slots.visit).toBe(form({ visit }).say('the following Friday').state.slots.visit);
  });
});

describe('a day that is said with the time, after the day was given', () => {
  const booking = () => form({ on: day('Which day?'), at: { type: 'time', ask: 'What time?' } }).say('May 24th 2041');

  it('replaces that day, and is read back', () => {
    const call = booking().say('4 pm on Thursday');
    expect([call.state.slots, isReadBack(call)]).toEqual([{ on: '2041-05-23', at: '16:00' }, true]);
  });

  it('asks for the day again if the new one is not valid', () => {
    const valid = { if: "value != '2041-05-26'", otherwise: 'We are closed then.' };
    const call = form({ on: { ...day('Which day?'), valid }, at: { type: 'time', ask: 'What time?' } });
    call.say('May 24th 2041').say('4 pm on Sunday');
    expect([call.state.slots.on, call.saying]).toEqual([null, 'We are closed then. Which day?']);
  });

  it('changes nothing if it is the same day', () => {
    const { state } = booking().say('4 pm on Friday');
    expect([state.slots, state.outcome]).toEqual([{ on: '2041-05-24', at: '16:00' }, 'completed']);
  });
});

it('reads back a past year that ends in zero when the recogniser is in doubt', () => {
  const listen = listenToSlots({ born: day('When were you born?', 'past') });
  const heard = (year: number, confidence?: number) =>
    gist(hear(listen, { text: `8th of May ${year}`, alternatives: [`8th May ${year}`], confidence }));
  expect([heard(1970), heard(1971), heard(1970, 0.95)]).toEqual(['?1970-05-08', '1971-05-08', '1970-05-08']);
  expect(gist(hear(listen, { text: '8th of May 1970', alternatives: ['8th of May 1970 3'] }))).toBe('?1973-05-08');
});
