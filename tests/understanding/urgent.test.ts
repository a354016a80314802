import { describe, expect, it } from 'vitest';
import { gist, hear, listenToMenu, listenToSlots } from '../support/hearing.js';

const TOP = `interrupts:
  emergency:
    urgent: true
    aliases: [chest pain, "I can't breathe", no pulse, I fell]
    examples: [my throat is closing]
    to: done
  person: { key: 0, aliases: [operator], to: done }`;
const menu = listenToMenu({ appointment: { key: 1 }, pain_clinic: { key: 2, aliases: ['pain'] } }, TOP);
const slot = (type) => listenToSlots({ value: { type } }, TOP);
const LISTENS = {
  menu,
  nothing: { ...menu, expect: { kind: 'nothing' } },
  open: { ...menu, expect: { kind: 'open' } },
  'read-back': { ...menu, expect: { kind: 'yes_no', otherwise: slot('date').expect } },
  ...Object.fromEntries(['date', 'name', 'text', 'yes_no', 'digits'].map((type) => [type, slot(type)])),
};

describe.each(Object.entries(LISTENS))('urgent words under %s', (_name, listen) => {
  const meanings = (texts) => Object.fromEntries(texts.map((text) => [text.slice(-80), gist(hear(listen, text))]));
  const all = (texts, meant) => Object.fromEntries(texts.map((text) => [text.slice(-80), meant]));

  it('act wherever they stand', () => {
    const texts = [
      'I have had chest pain since this morning',
      'yes, an appointment please, for these chest pains',
      "help I can't breathe",
      'I cannot breathe',
      "I can't... breathe",
      'she can not really breathe',
      "he's unable to breathe",
      "my son isn't breathing",
      'no I cant breathe',
      'grandad is no longer breathing',
      'I can no longer breathe',
      'she is no longer able to breathe',
      'the baby has stopped breathing',
      'her breathing just stopped',
      'he no longer has a pulse',
      "I haven't stopped having chest pain",
      'we stopped driving, I have chest pain',
      'no, I have chest pain',
      'no I have chest pain',
      "I don't know why I have chest pain",
      "I've never had chest pain like this",
      "the chest pain hasn't stopped",
      'no fever but chest pain',
      'there is a sharp pain in my chest',
      "he doesn't have a pulse",
      'I think his throat is closing up',
      'this is an emergency',
      'operator, I fell',
      `${'and then we went on to the next thing. '.repeat(40)}Now I have chest pain.`,
    ];
    expect(meanings(texts)).toEqual(all(texts, '!emergency'));
  });

  it('are asked about when denied, or when other words stand among them', () => {
    const texts = [
      'no chest pain',
      "I don't have any chest pain",
      "I'm not having chest pains",
      "I don't think it's chest pain",
      'no fever, cough or chest pain',
      'a cough without chest pain',
      'the chest pain is gone',
      'I no longer have chest pain',
      'I stopped getting chest pains',
      "she hasn't stopped breathing",
      "it's not an emergency",
      "I can't catch my breath",
      'chest and arm pain',
    ];
    expect(meanings(texts)).toEqual(all(texts, '?!emergency'));
  });

  it("count in any of the recogniser's readings, but one that lost the no undoes no denial", () => {
    expect(gist(hear(listen, { text: 'just paint', alternatives: ['just pane', 'chest pain'] }))).toBe('!emergency');
    expect(gist(hear(listen, { text: 'chest pain', confidence: 0.3 }))).toBe('!emergency');
    expect(gist(hear(listen, { text: 'no chest pain', alternatives: ['know chest pain'] }))).toBe('?!emergency');
  });
});

it.each(['I can breathe fine', "I don't have breathing problems", 'a chest of drawers', 'the price fell', 'knee pain'])(
  'takes down "%s" as a message',
  (text) => expect(gist(hear(LISTENS.text, text))).toBe(text),
);

describe('a phrase that holds a negation, or says that something stopped', () => {
  const listen = listenToMenu(
    { appointment: { key: 1 } },
    `interrupts:
  emergency: { urgent: true, to: done, aliases: ["I can't breathe", not breathing, heart stopped, stopped moving, "I don't want to live"] }`,
  );

  it.each(['I no longer want to live', 'his heart stopped beating', "the baby isn't moving", 'she stopped moving'])(
    'is heard in "%s"',
    (text) => expect(gist(hear(listen, text))).toBe('!emergency'),
  );

  it.each(['I can breathe', 'she is breathing', 'breathing', 'I want to live', 'I can breathe now'])(
    'is at most asked about in "%s"',
    (text) => expect(hear(listen, text).kind).not.toBe('interrupt'),
  );
});
