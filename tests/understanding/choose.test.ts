import { describe, expect, it } from 'vitest';
import { soundsAlike } from '../../engine/understanding/said.js';
import { vocabulary } from '../../engine/understanding/vocabulary.js';
import { gist, hear, listenToMenu } from '../support/hearing.js';

const INTERRUPTS = `interrupts:
  goodbye: { key: 9, aliases: [bye], to: done }
  agent: { key: 0, aliases: [operator, talk to a person], to: done }
  repeat: { key: "*", aliases: [say that again], repeat: true }`;
const menu = listenToMenu(
  {
    launches: { key: 1, aliases: ['rockets'] },
    news: { key: 2 },
    weather: { key: 3, aliases: ['space weather'] },
    network: { key: 4 },
    bug: { key: 5, aliases: ['report a bug', 'not working'] },
    ufo_reports: { key: 6 },
  },
  INTERRUPTS,
);

describe('the ladder', () => {
  it.each([
    ['press:2', 'news', 'key'],
    ['press:9', '!goodbye', 'key'],
    ['press:7', 'no_match', 'key'],
    ['Weather.', 'weather', 'exact'],
    ['um, the rockets please', 'launches', 'exact'],
    ['UFO reports', 'ufo_reports', 'exact'],
    ['three', 'weather', 'spoken_key'],
    ['for', 'network', 'spoken_key'],
    ["I'll take number one please", 'launches', 'spoken_key'],
    ['nine', '!goodbye', 'spoken_key'],
    ['star', '!repeat', 'spoken_key'],
    ['the second one', 'news', 'ordinal'],
    ["I'd like to hear about upcoming launches", 'launches', 'phrase'],
    ['the weather one', 'weather', 'phrase'],
    ['I want to report some bugs', 'bug', 'phrase'],
    ['the site is not working', 'bug', 'phrase'],
    ['can I talk to a person now', '!agent', 'phrase'],
    ['okay thanks, bye', '!goodbye', 'exact'],
    ['whether', 'weather', 'sound_alike'],
    ['about lunches', 'launches', 'sound_alike'],
    ['net work', 'network', 'sound_alike'],
    ['nose', '?news', 'sound_alike'],
    ['UFO', '?ufo_reports', 'description'],
    ['news and weather', '?news|weather', 'phrase'],
  ])('%s is %s, by %s', (step, meant, rung) => {
    const meaning = hear(menu, step);
    expect([gist(meaning), meaning.why.rung]).toEqual([meant, rung]);
  });

  it.each([
    ['not news, the weather', 'weather'],
    ['not news the weather', 'weather'],
    ['the weather, not the news', 'weather'],
    ["I don't want the news, I want the weather", 'weather'],
    ['weather instead of news', 'weather'],
    ['news, no wait, weather', 'weather'],
    ['news no weather', 'weather'],
    ['news sorry I mean weather', 'weather'],
    ['no, the weather', 'weather'],
    ['two, no, three', 'weather'],
    ['not two, three', 'weather'],
    ['not news or launches, weather', 'weather'],
    ["I didn't get the news", 'news'],
    ['the news, sorry to bother you', 'news'],
    ['not the news', 'clarify: Okay, not that.'],
    ["I don't want to hear the news", 'clarify: Okay, not that.'],
    ['anything but news', 'clarify: Okay, not that.'],
    ["don't say goodbye", 'clarify: Okay, not that.'],
    ['no news', '?news'],
    ['news, no', '?news'],
    ['news, no wait, the football scores', 'no_match'],
  ])('minds negation and self-correction: %s', (text, meant) => expect(gist(hear(menu, text))).toBe(meant));

  it.each([
    '',
    '   ',
    '🚀🚀',
    '…',
    'um',
    'ニュースをください',
    'quiero hablar con alguien',
    'I have two dogs',
    'that one',
    'pizza',
    'constructor',
    'news '.repeat(100_000),
  ])('finds nothing in input %#', (text) => expect(gist(hear(menu, text))).toBe('no_match'));

  it.each(['hello?', 'Hello, are you there?', 'one moment please', 'just a second', "I'm still here"])(
    'a check-in taken for silence: %s',
    (text) => expect(gist(hear(menu, text))).toBe('check_in'),
  );

  it('one word misheard', () => expect(gist(hear(menu, 'work'))).toBe('?network'));

  it('near words, opposite meaning', () => {
    const asOption = listenToMenu({ stock_news: { key: 1 }, stop: { key: 2 } });
    const asInterrupt = listenToMenu({ stock_news: { key: 1 } }, 'interrupts: { stop: { to: done } }');
    expect(gist(hear(asOption, 'stop news'))).toBe('?stop|stock_news');
    expect(gist(hear(asInterrupt, 'stop news'))).toBe('?stock_news|!stop');
    expect(gist(hear(asOption, 'stop'))).toBe('stop');
  });

  it("lets a state's own options win over interrupts", () => {
    const own = listenToMenu({ farewell: { key: 9, aliases: ['bye'] } }, INTERRUPTS);
    expect(['press:9', 'bye', 'nine', 'goodbye'].map((step) => gist(hear(own, step)))).toEqual([
      'farewell',
      'farewell',
      'farewell',
      '!goodbye',
    ]);
  });

  it('records the scores, and none of the words', () => {
    const { why } = hear(menu, 'whether');
    expect(why.scores[0]).toEqual({ name: 'weather', score: expect.closeTo(0.87, 1) });
    expect(JSON.stringify(why)).not.toContain('whether');
  });
});

describe("the recogniser's doubts", () => {
  it.each([
    [{ text: 'news', alternatives: ['weather'] }, 'news'],
    [{ text: 'news', confidence: 0.4 }, '?news'],
    [{ text: 'news', confidence: 0.4, alternatives: ['network'] }, '?news|network'],
    [{ text: 'news', confidence: 0.1 }, 'no_match'],
    [{ text: 'pockets of', alternatives: ['sockets', 'rockets'] }, '?launches'],
  ])('%j is %s', (utterance, meant) => expect(gist(hear(menu, utterance))).toBe(meant));
});

describe('a list made at run time', () => {
  const item = (position, label) => ({
    name: `#${position}`,
    key: String(position),
    position,
    aliases: [label],
    examples: [],
  });
  const options = [
    item(1, 'Broken heater in the bedroom'),
    item(2, 'Leaking tap in the kitchen'),
    item(3, 'Kitchen light'),
  ];
  const list = { ...menu, expect: { kind: 'option', options } };
  it.each([
    ['press:2', '#2'],
    ['the third', '#3'],
    ['the first one', '#1'],
    ['the last one', '#3'],
    ['the heater one', '#1'],
    ['the one about the leak', '#2'],
    ['the kitchen one', '?#2|#3'],
    ['the kitchen tap', '#2'],
    ['not the first one, the second', '#2'],
    ['not the heater one', 'clarify: Okay, not that.'],
    ['the fifth one', 'no_match'],
  ])('%s is %s', (step, meant) => expect(gist(hear(list, step))).toBe(meant));
});

describe('"did you mean?"', () => {
  const guess = { ...menu, expect: { kind: 'yes_no', otherwise: menu.expect } };
  it.each([
    ['yes', 'yes'],
    ['no', 'no'],
    ['no, the weather', 'weather'],
    ['no not the news', 'no'],
    ['weather', 'weather'],
    ['press:2', 'news'],
    ['goodbye', '!goodbye'],
    ['maybe', 'no_match'],
  ])('%s is %s', (step, meant) => expect(gist(hear(guess, step))).toBe(meant));
});

it('gives the recogniser only phrases that it understands as labelled', () => {
  const { entries } = vocabulary(menu);
  expect(entries).toHaveLength(9);
  for (const { label, phrases } of entries) {
    expect(phrases).not.toEqual([]);
    for (const phrase of phrases)
      expect(hear(menu, phrase)).toMatchObject({ kind: label.split(':')[0], name: label.split(':')[1] });
  }
});

it.each([
  ['weather', 'whether', true],
  ['billing', 'building', true],
  ['sales', 'sails', true],
  ['new order', 'old order', false],
  ['room 1', 'room 2', false],
  ['billing', 'support', false],
])('%s and %s sound alike: %s', (a, b, alike) => expect(soundsAlike(a, b)).toBe(alike));
