import type { Choice, Expectation, Listen } from '../call/listening.js';
import { type Language, languageOf } from '../languages/understanding.js';
import { namesOf } from './menu.js';

export interface VocabularyEntry {
  /** Such as `option:news`, `interrupt:goodbye`, `answer:yes` or `digit:4`. Phrases with one label mean the same. */
  label: string;
  /** Whole utterances in lower case. Given any of them as a transcript, `understand` finds this meaning. */
  phrases: string[];
}

/** What to bias a recogniser toward, or score it against. */
export interface Vocabulary {
  entries: VocabularyEntry[];
  /** True when most good answers are not among the entries (a date, a name, a menu with examples). */
  open: boolean;
  /** Only the urgent interrupts, whose words may stand anywhere in an utterance. Absent if there are none. */
  urgent?: Listen;
}

const answersIn = ({ answers }: Language): VocabularyEntry[] => [
  { label: 'answer:yes', phrases: answers.commonest.yes },
  { label: 'answer:no', phrases: answers.commonest.no },
];

const digitsIn = ({ menus }: Language): VocabularyEntry[] =>
  [...'0123456789'].map((digit) => ({ label: `digit:${digit}`, phrases: menus.keyNames(digit) }));

const lettersIn = ({ dictation }: Language): VocabularyEntry[] =>
  [...'abcdefghijklmnopqrstuvwxyz'].map((letter) => ({
    label: `letter:${letter}`,
    phrases: [...dictation.spelling.alphabet].flatMap(([word, meant]) => (meant === letter ? [word] : [])).slice(0, 1),
  }));

const plain = (phrase: string): string =>
  phrase
    .toLowerCase()
    .replace(/[^\p{L}\d']+/gu, ' ')
    .trim();

function entryOf(kind: string, phrasing: Choice, { menus }: Language, keyed = true): VocabularyEntry {
  const { name, key, position } = phrasing;
  const phrases = [
    ...namesOf(phrasing),
    ...(keyed && key !== undefined ? menus.keyNames(key) : []),
    ...(position === undefined ? [] : menus.placeNames(position)),
  ];
  return { label: `${kind}:${name}`, phrases: [...new Set(phrases.map(plain).filter(Boolean))] };
}

function expected(expect: Expectation, language: Language): Vocabulary {
  switch (expect.kind) {
    case 'nothing':
    case 'open':
      return { entries: [], open: expect.kind === 'open' };
    case 'option':
      return {
        entries: expect.options.map((option) => entryOf('option', option, language)),
        open: expect.options.some(({ examples }) => examples.length > 0),
      };
    case 'yes_no':
      return { entries: [...answersIn(language), ...expected(expect.otherwise, language).entries], open: false };
    case 'slot': {
      const { shape } = expect.asked;
      if (shape.type === 'yes_no') return { entries: answersIn(language), open: false };
      if (shape.type === 'enum')
        return { entries: shape.values.map((value) => entryOf('value', value, language)), open: false };
      if (shape.type === 'code') return { entries: [...digitsIn(language), ...lettersIn(language)], open: true };
      const numeric = ['digits', 'number', 'money', 'phone'].includes(shape.type);
      return { entries: numeric ? digitsIn(language) : [], open: true };
    }
  }
}

export function vocabulary(listen: Listen): Vocabulary {
  const language = languageOf(listen.language);
  const { entries, open } = expected(listen.expect, language);
  const keyed = listen.expect.kind === 'option' || listen.expect.kind === 'nothing';
  const ownsKey = (key?: string) =>
    listen.expect.kind === 'option' && listen.expect.options.some((one) => one.key === key);
  const interrupts = (urgent: boolean) =>
    listen.interrupts
      .filter((interrupt) => Boolean(interrupt.urgent) === urgent)
      .map((interrupt) => entryOf('interrupt', interrupt, language, keyed && !(urgent && ownsKey(interrupt.key))));
  const all = [...interrupts(true), ...entries, ...interrupts(false)];
  // A phrase belongs to the first entry that has it, as a state's own options win over all but urgent interrupts.
  const taken = new Set<string>();
  const distinct = all.map(({ label, phrases }) => ({
    label,
    phrases: phrases.filter((phrase) => !taken.has(phrase) && taken.add(phrase)),
  }));
  const onlyUrgent = listen.interrupts.filter((one) => one.urgent);
  const urgent: Listen = { ...listen, expect: { kind: 'nothing' }, interrupts: onlyUrgent };
  const spoken = distinct.filter(({ phrases }) => phrases.length > 0);
  return { entries: spoken, open, ...(urgent.interrupts.length > 0 && { urgent }) };
}
